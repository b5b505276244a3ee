//! The tools, and the sample data behind them.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use agent_tools::tool;
use anyhow::{Context, Result, bail, ensure};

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
#[tool(action, preview = describe_refund)]
pub fn refund(
    #[state] folder: &PathBuf,
    #[context] customer: &Customer,
    /// The order's number.
    order: u32,
) -> Result<String> {
    let order = own_order(customer, order)?;
    // The pretend payment is a file, which can be made only once.
    fs::create_dir_all(folder)?;
    match fs::File::create_new(folder.join(order.id.to_string())) {
        Ok(_) => Ok(format!("Refunded {} rupees (pretend).", order.rupees)),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => bail!("it is refunded already."),
        Err(error) => Err(error.into()),
    }
}

/// What the approver reads. If this fails, nobody is asked, and the model is told why.
fn describe_refund(folder: &Path, customer: &Customer, order: u32) -> Result<String> {
    let Order { id, item, rupees, .. } = own_order(customer, order)?;
    ensure!(!folder.join(id.to_string()).exists(), "it is refunded already.");
    Ok(format!("Refund {rupees} rupees for order {id} ({item})"))
}
