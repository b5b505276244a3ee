//! One customer's conversation. Each command loads it, takes it a step further, and saves it.

use std::path::{Path, PathBuf};

use agent_loop::{Agent, Run, Verdict};
use anyhow::{Context, Result, ensure};
use lesson::ModelFlags;

use crate::{
    agent,
    orders::{Customer, Orders},
};

pub struct Ticket {
    pub run: Run,
    pub customer: Customer,
    file: PathBuf,
    agent: Agent,
}

impl Ticket {
    /// For a customer: their conversation in `file`, or a new one.
    pub fn open(
        file: &Path,
        orders: &Orders,
        customer: Customer,
        flags: &ModelFlags,
    ) -> Result<Self> {
        if file.metadata().is_ok_and(|it| it.len() > 0) {
            let ticket = Self::load(file, orders, flags)?;
            // Its messages hold its owner's orders.
            ensure!(
                ticket.customer == customer,
                "{} is another customer's conversation. Name a new file with --conversation.",
                file.display()
            );
            return Ok(ticket);
        }
        let agent = agent_from(flags, orders, customer)?;
        let mut run = agent.start();
        orders.set_owner(&run, customer)?;
        run.save(file)?;
        Ok(Self { run, customer, file: file.into(), agent })
    }

    /// For staff: anyone's conversation, with its owner as the tools' customer.
    pub fn load(file: &Path, orders: &Orders, flags: &ModelFlags) -> Result<Self> {
        let run = Run::load(file)?;
        let customer = orders.owner(&run)?.with_context(|| {
            format!("{} was not started on these orders. Give its own --orders.", file.display())
        })?;
        Ok(Self { run, customer, file: file.into(), agent: agent_from(flags, orders, customer)? })
    }

    pub async fn say(&mut self, message: &str) -> Result<()> {
        self.agent.say(&mut self.run, message).await?;
        Ok(self.run.save(&self.file)?)
    }

    pub async fn decide(&mut self, id: &str, verdict: Verdict) -> Result<()> {
        self.run.decide(id, verdict.clone())?;
        // A refusal must stand even if the model is down. An approval is saved as the refund starts.
        if verdict != Verdict::Approve {
            self.run.save(&self.file)?;
        }
        self.resume().await
    }

    pub async fn resume(&mut self) -> Result<()> {
        self.agent.resume(&mut self.run).await?;
        Ok(self.run.save(&self.file)?)
    }
}

/// The agent, on the model and the budget that the flags choose.
fn agent_from(flags: &ModelFlags, orders: &Orders, customer: Customer) -> Result<Agent> {
    let model = flags.model(&flags.service.http(fixtures::SUPPORT_SCRIPT)?)?;
    let agent = agent::for_customer(model, orders, customer);
    Ok(agent.with_budget(flags.budget()).with_observer(flags.observer()))
}
