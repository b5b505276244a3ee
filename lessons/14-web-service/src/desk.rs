//! What all requests share. It holds no conversation: each request loads its own from the store.

use std::path::Path;

use agent_loop::{Agent, Budget, Model, Run, Runs, Toolbox, Update};
use agent_tools::Tool;
use futures::StreamExt;
use support_desk::orders::{Customer, Orders};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    database::Database,
    limits::Allowance,
    problem::{Problem, Result, log},
};

#[derive(Clone)]
pub struct Desk {
    model: Model,
    budget: Budget,
    pub orders: Orders,
    pub runs: Runs,
    pub db: Database,
    pub allowance: Allowance,
    /// Cancelled when the server is asked to stop.
    pub shutdown: CancellationToken,
    /// The turns in progress, which the server waits for before it exits.
    pub turns: TaskTracker,
}

impl Desk {
    pub async fn open(
        model: Model,
        budget: Budget,
        runs: &str,
        orders: &Path,
        daily_tokens: u32,
    ) -> anyhow::Result<Self> {
        let db = Database::open(orders)?;
        let orders = Orders::new(support_desk::database::open(orders)?)?;
        let runs = support_desk::open_runs(runs).await?;
        support_desk::give_old_runs_owners(&runs, &orders).await?;
        let allowance = Allowance::new(db.clone(), daily_tokens);
        let (shutdown, turns) = Default::default();
        Ok(Self { model, budget, orders, runs, db, allowance, shutdown, turns })
    }

    /// Lesson 12's agent, except that it answers in prose, and can hand over to a person.
    pub fn agent(&self, customer: Customer) -> Agent {
        let mut tools = Vec::from(support_desk::tools(&self.orders));
        let when = "Pass a question to the shop's staff, if the customer asks for a person.";
        tools.push(Tool::question("ask_staff", when));
        let toolbox = Toolbox::from(tools).with_deferred_approval();
        Agent::new(self.model.clone(), support_desk::INSTRUCTIONS, toolbox)
            .with_context(customer)
            .with_budget(self.budget)
    }

    /// A saved conversation, and whose it is.
    pub async fn load(&self, name: &str) -> Result<(Customer, Run)> {
        let run = self.runs.load(name).await?.ok_or_else(Problem::no_conversation)?;
        Ok((self.orders.customer_of(run.owner()).ok_or_else(Problem::no_conversation)?, run))
    }

    /// Starts a turn, or with no `text` continues one. It goes on until it ends or `stop` is
    /// cancelled, whether or not anyone reads its updates.
    pub fn take_turn(
        &self,
        customer: Customer,
        run: Run,
        text: Option<&str>,
        stop: CancellationToken,
    ) -> UnboundedReceiver<Update> {
        let (desk, spent_before) = (self.clone(), run.spent.usage.total_tokens);
        let mut updates = self.agent(customer).stream(run, text);
        let (sender, receiver) = mpsc::unbounded_channel();
        self.turns.spawn(async move {
            while let Some(update) = tokio::select! {
                update = updates.next() => update,
                () = stop.cancelled() => { updates.remote().stop(); updates.next().await }
            } {
                desk.record(&update, customer, spent_before).await;
                let _ = sender.send(update);
            }
        });
        receiver
    }

    /// Logs what went wrong, and charges the customer for the turn's tokens.
    async fn record(&self, update: &Update, customer: Customer, spent_before: u64) {
        match update {
            Update::Notice(notice) => log(notice),
            Update::Ended(run, outcome) => {
                if let Err(error) = outcome {
                    log(format!("A turn did not finish: {error}"));
                }
                let spent = run.spent.usage.total_tokens - spent_before;
                self.allowance.charge(customer, spent).await.unwrap_or_else(log);
            }
            _ => {}
        }
    }
}
