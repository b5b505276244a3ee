//! What the customer and the staff can do with a conversation.

use std::path::Path;

use agent_cli::{Flags, say};
use agent_loop::{ActionState, Agent, Run, Runs, Verdict, Which};
use anyhow::{Context, Result, ensure};
use fixtures::SUPPORT_SCRIPT;
use support_desk::{
    database, for_customer, give_old_runs_owners,
    orders::{Customer, Orders},
    refund,
};

use crate::{args::Decision, show};

const OTHER_ORDERS: &str =
    "this conversation was not started on these orders. Give its own --orders.";

pub struct Desk {
    runs: Runs,
    orders: Orders,
    flags: Flags,
}

impl Desk {
    pub async fn open(runs: Runs, orders: &Path, flags: Flags) -> Result<Self> {
        let orders = Orders::new(database::open(orders)?)?;
        give_old_runs_owners(&runs, &orders).await?;
        Ok(Self { runs, orders, flags })
    }

    /// A customer writes, or goes on from where their conversation stopped.
    pub async fn serve(
        &self,
        customer: Customer,
        name: &str,
        message: Option<String>,
    ) -> Result<()> {
        let (agent, owner) = (self.agent(customer)?, self.orders.owner_name(customer));
        // The saved run or a new one, and never another customer's. It saves itself at every step.
        let mut run = self.runs.open_for(&owner, &agent, name).await?;
        let step = match message {
            None if !run.question().is_empty() => agent.resume(&mut run).await,
            given => agent.say(&mut run, &self.flags.question(given, SUPPORT_SCRIPT)?).await,
        };
        show::outcome(step, &run, true, &self.orders, customer, &self.flags)
    }

    /// A member of staff decides on a refund, in anyone's conversation.
    pub async fn decide(&self, name: &str, decision: Decision) -> Result<()> {
        let mut run = load(&self.runs, name).await?;
        let customer = self.orders.customer_of(run.owner()).context(OTHER_ORDERS)?;
        let decided = match decision {
            Decision::Approve { id } => run.decide(&id, Verdict::Approve),
            Decision::Refuse { id, reason } => run.decide(&id, Verdict::Refuse(reason)),
            Decision::Retry { id } => run.retry(&id),
            Decision::Settle { id, note } => {
                refund::settle(&mut run, &self.orders, &id, &note).await?;
                return show::pending(&run, &self.flags);
            }
        };
        let steps = run.spent.steps;
        let step = match decided {
            Ok(()) => self.agent(customer)?.resume(&mut run).await,
            Err(error) => Err(error.into()),
        };
        show::outcome(step, &run, run.spent.steps > steps, &self.orders, customer, &self.flags)
    }

    pub async fn list(&self, customer: Customer) -> Result<()> {
        let owner = self.orders.owner_name(customer);
        show::conversations(self.runs.list_all(Which::OwnedBy(Some(&owner))).await?, &self.flags)
    }

    pub async fn delete(&self, customer: Customer, name: &str) -> Result<()> {
        let run = load(&self.runs, name).await?;
        let is_theirs = self.orders.customer_of(run.owner()) == Some(customer);
        ensure!(is_theirs, "{name} is someone else's conversation. Check --customer and --orders.");
        // A refund that only waits can go with it. Any other may have moved money.
        let unsettled = run.open_actions().into_iter().find(|it| it.state != ActionState::Waiting);
        ensure!(unsettled.is_none(), "a refund in {name} went wrong. Retry or settle it first.");
        self.runs.delete(name).await?;
        say!("Deleted {name}.");
        Ok(())
    }

    fn agent(&self, customer: Customer) -> Result<Agent> {
        let model = self.flags.model(SUPPORT_SCRIPT)?;
        Ok(self.flags.apply(for_customer(model, &self.orders, customer)))
    }
}

pub async fn load(runs: &Runs, name: &str) -> Result<Run> {
    let missing = || format!("there is no {name}. Name a saved conversation with --conversation.");
    runs.load(name).await?.with_context(missing)
}
