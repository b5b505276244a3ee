//! The tools that only read.

use agent_tools::tool;
use anyhow::{Context, Result};

use crate::orders::{Customer, Order, Orders};

/// List the customer's orders, newest first.
#[tool]
pub fn list_orders(#[state] orders: &Orders, #[context] customer: &Customer) -> Result<String> {
    let lines: Vec<String> = orders.all(*customer)?.iter().map(Order::to_string).collect();
    Ok(if lines.is_empty() { "The customer has no orders.".into() } else { lines.join("\n") })
}

/// Look up one of the customer's orders.
#[tool]
pub fn find_order(
    #[state] orders: &Orders,
    #[context] customer: &Customer,
    /// The order's number.
    order: u32,
) -> Result<String> {
    Ok(own_order(orders, customer, order)?.to_string())
}

pub fn own_order(orders: &Orders, customer: &Customer, id: u32) -> Result<Order> {
    let order = orders.find(*customer, id)?;
    order.with_context(|| format!("the customer has no order {id}. list_orders shows theirs."))
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Policy {
    Refunds,
    Delivery,
    Warranty,
}

/// Read one of the shop's policies.
#[tool]
pub fn read_policy(
    /// Which policy.
    policy: Policy,
) -> &'static str {
    match policy {
        Policy::Refunds => include_str!("policies/refunds.md"),
        Policy::Delivery => include_str!("policies/delivery.md"),
        Policy::Warranty => include_str!("policies/warranty.md"),
    }
}
