//! The agent: its instructions, its tools and the form of its answer.

use std::path::Path;

use agent_loop::{Agent, Model, Toolbox};

use crate::tools::{self, Customer};

const INSTRUCTIONS: &str = "You are the support desk of a bicycle shop. Look up orders with your \
    tools, and never guess. Call refund only if the customer asks for one.";

// Add the fields that your program needs. The model reads their comments.
#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Answer {
    /// What to tell the customer.
    pub reply: String,
}

pub fn new(model: Model, customer: Customer, refunds: &Path) -> Agent {
    let tools = [tools::find_order(), tools::refund(refunds.into())];
    Agent::new(model, INSTRUCTIONS, Toolbox::from(tools).with_deferred_approval())
        .with_context(customer)
        .answering::<Answer>()
}
