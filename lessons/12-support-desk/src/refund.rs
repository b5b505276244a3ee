//! The action. Its payment is a row in the database: no money moves.

use std::fmt;

use agent_loop::{CallKey, Run};
use agent_tools::{Price, tool};
use anyhow::{Context, Result, ensure};

use crate::{
    look_up::own_order,
    orders::{Customer, Orders},
};

/// The same limit as in policies/refunds.md. The model reads the policy, and this code enforces it.
const DAYS_TO_ASK: i64 = 30;

/// The terms of a refund: what the staff approve, and all that `pay` is told.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Refund {
    /// In hundredths of a rupee.
    pub paise: u64,
    pub customer: u32,
    pub order: u32,
    pub item: String,
}

impl fmt::Display for Refund {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { paise, customer, order, item } = self;
        let amount = Price::from_paise(*paise);
        write!(f, "Refund {amount} to customer {customer} for order {order} ({item})")
    }
}

/// Refund an order, if the customer asks for that.
#[tool(action = pay, idempotent)]
pub fn refund(
    #[state] orders: &Orders,
    #[context] customer: &Customer,
    #[context] key: &CallKey,
    /// The order's number.
    order: u32,
    /// Leave this out to refund the whole price.
    rupees: Option<u32>,
) -> Result<Refund> {
    let order = own_order(orders, customer, order)?;
    let terms = |amount: Price| Refund {
        paise: amount.hundredths(),
        customer: customer.0,
        order: order.id,
        item: order.item.clone(),
    };
    // In a copy of the conversation, the same call comes again.
    if let Some(paid) = orders.paid_by(key)? {
        return Ok(terms(paid));
    }
    ensure!(order.refunded.is_none(), "that order has been refunded already.");
    let days = order.days_since_delivery.context("that order has not been delivered yet.")?;
    ensure!(days <= DAYS_TO_ASK, "it came {days} days ago, and refunds end after {DAYS_TO_ASK}.");
    let amount = rupees.map_or(order.price, Price::from_rupees);
    ensure!(rupees != Some(0) && amount <= order.price, "give from 1 rupee to {}.", order.price);
    Ok(terms(amount))
}

fn pay(orders: &Orders, _: &Customer, key: &CallKey, refund: Refund) -> Result<String> {
    orders.pay(refund.order, refund.paise, key).context("the refund was not paid")?;
    let paid = orders
        .paid_by(key)?
        .context("that order has been refunded already, or settled by hand.")?;
    Ok(format!("Refunded {paid} for order {}.", refund.order))
}

/// Takes a refund that went wrong off the list. The process that started it may only be paused, so
/// the orders are told first never to accept its key.
pub async fn settle(run: &mut Run, orders: &Orders, id: &str, note: &str) -> Result<()> {
    if let Some(action) = run.actions().iter().find(|it| it.id == id && it.state.went_wrong()) {
        orders.block(&action.key).context("cannot write to the orders, so nothing was settled")?;
        let is_unpaid = orders.paid_by(&action.key)?.is_none();
        ensure!(is_unpaid, "{id} has been paid. Do not pay it by hand: retry it, to record that.");
    }
    run.settle(id, note)?;
    Ok(run.checkpoint().await?)
}
