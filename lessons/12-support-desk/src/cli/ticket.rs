//! One customer's conversation. Each command loads it, and continues it.

use agent_cli::Flags;
use agent_loop::{Agent, Run};
use anyhow::{Context, Result, ensure};
use support_desk::{
    for_customer,
    orders::{Customer, Orders},
    place::Place,
};

pub struct Ticket {
    /// It comes from a store, so it saves itself there at every step.
    pub run: Run,
    pub customer: Customer,
    /// Whether the run's answer was given before this command. A retry can make it untrue.
    pub has_old_answer: bool,
    agent: Agent,
}

impl Ticket {
    /// For a customer: their conversation, or a new one.
    pub async fn open(
        place: &Place,
        orders: &Orders,
        customer: Customer,
        flags: &Flags,
    ) -> Result<Self> {
        let agent = agent_from(flags, orders, customer)?;
        let run = place.runs.open(&agent, &place.name).await?;
        if run.question().is_empty() {
            orders.set_owner(&run, customer)?;
        }
        // Only its owner may open it, because its messages show their orders.
        ensure!(
            owner(&run, orders)? == customer,
            "{} is another customer's conversation. Name a new one with --conversation.",
            place.name
        );
        Ok(Self { run, customer, has_old_answer: false, agent })
    }

    /// For staff: anyone's conversation, with its owner as the tools' customer.
    pub fn of(run: Run, orders: &Orders, flags: &Flags) -> Result<Self> {
        let customer = owner(&run, orders)?;
        let agent = agent_from(flags, orders, customer)?;
        Ok(Self { has_old_answer: run.answer().is_some(), run, customer, agent })
    }

    pub async fn say(&mut self, message: &str) -> Result<()> {
        Ok(self.agent.say(&mut self.run, message).await?)
    }

    pub async fn resume(&mut self) -> Result<()> {
        Ok(self.agent.resume(&mut self.run).await?)
    }
}

fn owner(run: &Run, orders: &Orders) -> Result<Customer> {
    let unknown = "this conversation was not started on these orders. Give its own --orders.";
    orders.owner(run)?.context(unknown)
}

/// The agent, on the model and the budget that the flags choose.
fn agent_from(flags: &Flags, orders: &Orders, customer: Customer) -> Result<Agent> {
    let model = flags.model(fixtures::SUPPORT_SCRIPT)?;
    Ok(flags.apply(for_customer(model, orders, customer)))
}
