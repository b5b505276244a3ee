//! Lesson 12: a support desk. A customer runs it with a message. The staff run it with `approve` or
//! `refuse`, in another process and at any later time.

mod args;
mod show;
mod test_set;

use std::{path::Path, process::ExitCode};

use agent_cli::{Flags, say};
use agent_loop::{ActionState, Agent, Folder, Run, Runs, Toolbox, Verdict, Which};
use anyhow::{Context, Result, ensure};
use args::{Args, Command, Decision};
use fixtures::SUPPORT_SCRIPT;
use support_desk::{
    database, for_customer, give_old_runs_owners, open_runs,
    orders::{Customer, Orders},
    refund,
};

struct Desk {
    runs: Runs,
    orders: Orders,
    flags: Flags,
}

impl Desk {
    /// A customer writes, or goes on from where their conversation stopped.
    async fn serve(&self, customer: Customer, name: &str, message: Option<String>) -> Result<()> {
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
    async fn decide(&self, name: &str, decision: Decision) -> Result<()> {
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

    async fn delete(&self, customer: Customer, name: &str) -> Result<()> {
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
        Ok(self.flags.apply(for_customer(
            self.flags.model(SUPPORT_SCRIPT)?,
            &self.orders,
            customer,
        )))
    }
}

const OTHER_ORDERS: &str =
    "this conversation was not started on these orders. Give its own --orders.";

async fn load(runs: &Runs, name: &str) -> Result<Run> {
    let missing = || format!("there is no {name}. Name a saved conversation with --conversation.");
    runs.load(name).await?.with_context(missing)
}

/// The store, and the conversation's name in it. With no database, each conversation is a file.
async fn find(conversation: &str, database: Option<&str>) -> Result<(Runs, String)> {
    if let Some(database) = database {
        return Ok((open_runs(database).await?, conversation.into()));
    }
    let path = std::path::absolute(conversation)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok((Runs::new(Folder::new(path.with_file_name(""))), name.into()))
}

async fn run(args: Args) -> Result<()> {
    if args.is_demonstration() {
        return agent_cli::demonstrate(&args::DEMONSTRATION);
    }
    let Args { message, customer, conversation, runs: database, orders, command, tools, flags } =
        args;
    let customer = Customer(customer.unwrap_or(1));
    let name = match &command {
        Some(_) if message.is_some() => {
            return Err(agent_cli::usage("give a message or a command, not both."));
        }
        _ if tools.given() => {
            let orders =
                Orders::new(orders.map_or_else(database::samples, |it| database::open(&it))?)?;
            return tools
                .run(Toolbox::from(support_desk::tools(&orders)).with_context(customer))
                .await;
        }
        Some(Command::TestSet) => return test_set::run(&flags).await,
        Some(Command::Delete { name }) => name,
        _ => conversation.as_deref().unwrap_or("ticket.json"),
    };
    let (runs, name) = find(name, database.as_deref()).await?;
    if let Some(Command::Pending) = command {
        return match (database, conversation) {
            (Some(_), None) => show::all_pending(runs.list_all(Which::Open).await?, &flags),
            _ => show::pending(&load(&runs, &name).await?, &flags),
        };
    }

    let orders = orders.as_deref().unwrap_or(Path::new("orders.sqlite"));
    ensure!(
        command.is_none() || orders.exists(),
        "there is no {}. Give --orders.",
        orders.display()
    );
    let desk = Desk { runs, orders: Orders::new(database::open(orders)?)?, flags };
    give_old_runs_owners(&desk.runs, &desk.orders).await?;
    match command {
        Some(Command::Staff(decision)) => desk.decide(&name, decision).await,
        Some(Command::Delete { .. }) => desk.delete(customer, &name).await,
        Some(Command::Conversations) => {
            let owner = desk.orders.owner_name(customer);
            show::conversations(
                desk.runs.list_all(Which::OwnedBy(Some(&owner))).await?,
                &desk.flags,
            )
        }
        _ => desk.serve(customer, &name, message).await,
    }
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
