//! The desk's agent and its tools. They are a library, because lesson 14 serves the same desk.

#![allow(missing_docs, reason = "it is a part of two programs")]

pub mod database;
pub mod look_up;
pub mod orders;
pub mod refund;
mod upgrade;

use agent_loop::{Agent, Model, Runs, Toolbox};
use agent_stores::{Mongo, Sqlite};
use agent_tools::Tool;
use look_up::{find_order, list_orders, read_policy};
use orders::{Customer, Orders};
use refund::refund;
pub use upgrade::give_old_runs_owners;

pub const INSTRUCTIONS: &str = "You are the support desk of a bicycle shop. Look up orders and \
    policies with your tools, and never guess. Call refund only if the customer asks for one.";

/// A reply for the customer, and the fields by which a program files it.
#[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
pub struct Summary {
    /// What to tell the customer.
    pub reply: String,
    /// What they asked about.
    pub topic: Topic,
    /// The order's number, if it was about one order.
    pub order: Option<u32>,
}

#[derive(Debug, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Order,
    Refund,
    Policy,
    Other,
}

pub fn tools(orders: &Orders) -> [Tool; 4] {
    [list_orders(orders.clone()), find_order(orders.clone()), read_policy(), refund(orders.clone())]
}

pub fn for_customer(model: Model, orders: &Orders, customer: Customer) -> Agent {
    let toolbox = Toolbox::from(tools(orders)).with_deferred_approval();
    Agent::new(model, INSTRUCTIONS, toolbox).with_context(customer).answering::<Summary>()
}

/// The conversations at a MongoDB address, or in a SQLite file.
pub async fn open_runs(database: &str) -> anyhow::Result<Runs> {
    let runs = if database.contains("://") {
        Mongo::connect(database).await.map(Runs::new)
    } else {
        Sqlite::open(database).map(Runs::new)
    };
    runs.map_err(anyhow::Error::from_boxed)
}
