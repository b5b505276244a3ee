//! The action. Its payment is a row in the database: no money moves.

use agent_loop::CallKey;
use agent_tools::tool;
use anyhow::{Context, Result, ensure};

use super::{
    look_up::own_order,
    orders::{Customer, Order, Orders},
};

/// The same limit as in policies/refunds.md. The model reads the policy, and this code enforces it.
const DAYS_TO_ASK: i64 = 30;
const PAID_ALREADY: &str = "that order has been refunded already.";

/// Refund an order in full, if the customer asks for that.
#[tool(action, idempotent, preview = describe)]
pub fn refund(
    #[state] orders: &Orders,
    #[context] customer: &Customer,
    #[context] key: &CallKey,
    /// The order's number.
    order: u32,
) -> Result<String> {
    let order = refundable(orders, customer, key, order)?;
    orders.refund(&order, key).context("the refund was not paid")?;
    ensure!(orders.has_paid(key)?, PAID_ALREADY);
    Ok(format!("Refunded {} for order {}.", order.price, order.id))
}

/// What the approver reads. If this fails, nobody is asked, and the model is told why.
fn describe(orders: &Orders, customer: &Customer, key: &CallKey, order: u32) -> Result<String> {
    let Order { id, item, price, .. } = refundable(orders, customer, key, order)?;
    Ok(format!("Refund {price} to customer {} for order {id} ({item})", customer.0))
}

fn refundable(orders: &Orders, customer: &Customer, key: &CallKey, id: u32) -> Result<Order> {
    let order = own_order(orders, customer, id)?;
    // After a crash the same call is run again, and it has to report what it did the first time.
    if orders.has_paid(key)? {
        return Ok(order);
    }
    ensure!(!order.is_refunded, PAID_ALREADY);
    let days = order.days_since_delivery.context("that order has not been delivered yet.")?;
    ensure!(days <= DAYS_TO_ASK, "it came {days} days ago, and refunds end after {DAYS_TO_ASK}.");
    Ok(order)
}
