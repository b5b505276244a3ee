//! The tools, and the sample data behind them.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use agent_tools::{CallKey, tool};
use anyhow::{Context, Result, ensure};

/// Who is signed in. The program says so, and the model cannot.
pub struct Customer(pub u32);

struct Order {
    id: u32,
    customer: u32,
    item: &'static str,
    rupees: u32,
    status: &'static str,
}

const ORDERS: &[Order] = &[
    Order { id: 17, customer: 1, item: "Helmet", rupees: 3200, status: "delivered" },
    Order { id: 18, customer: 1, item: "Chain wax", rupees: 650, status: "on its way" },
    Order { id: 21, customer: 2, item: "Wheelset", rupees: 28900, status: "delivered" },
];

fn own_order(customer: &Customer, id: u32) -> Result<&'static Order> {
    let order = ORDERS.iter().find(|order| order.id == id && order.customer == customer.0);
    order.with_context(|| format!("the customer has no order {id}."))
}

/// Look up one of the customer's orders.
#[tool]
pub fn find_order(
    #[context] customer: &Customer,
    /// The order's number.
    order: u32,
) -> Result<String> {
    let Order { id, item, rupees, status, .. } = own_order(customer, order)?;
    Ok(format!("Order {id}: {item}, {rupees} rupees, {status}."))
}

/// Refund an order in full, if the customer asks for that.
#[tool(action, idempotent, preview = describe_refund)]
pub fn refund(
    #[state] folder: &PathBuf,
    #[context] customer: &Customer,
    #[context] key: &CallKey,
    /// The order's number.
    order: u32,
) -> Result<String> {
    let order = own_order(customer, order)?;
    // The pretend payment is a file that holds this call's key. It is created atomically, and only
    // once.
    fs::create_dir_all(folder)?;
    let mut payment = tempfile::NamedTempFile::new_in(folder)?;
    write!(payment, "{key}")?;
    match payment.persist_noclobber(folder.join(order.id.to_string())) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error)?,
        _ => ensure_no_other_call_paid(folder, order.id, key)?,
    }
    Ok(format!("Refunded {} rupees (pretend).", order.rupees))
}

/// What the approver reads. If this fails, nobody is asked, and the model is told why.
fn describe_refund(folder: &Path, customer: &Customer, key: &CallKey, id: u32) -> Result<String> {
    let Order { item, rupees, .. } = own_order(customer, id)?;
    ensure_no_other_call_paid(folder, id, key)?;
    Ok(format!("Refund {rupees} rupees for order {id} ({item})"))
}

/// After a crash, a call is run again with the same key. A payment with that key is its own.
fn ensure_no_other_call_paid(folder: &Path, order: u32, key: &CallKey) -> Result<()> {
    let payment = folder.join(order.to_string());
    let is_ours = !payment.exists() || fs::read_to_string(payment)? == key.to_string();
    ensure!(is_ours, "it is refunded already.");
    Ok(())
}
