//! Lesson 12: a whole application. Start at `agent.rs`.

mod agent;
mod args;
mod by_hand;
mod database;
mod demonstration;
mod look_up;
mod orders;
mod refund;
mod show;
mod test_set;
mod ticket;

use std::process::ExitCode;

use agent_loop::{Run, Verdict};
use anyhow::{bail, ensure};
use args::{Args, Command};
use orders::{Customer, Orders};
use ticket::Ticket;

async fn run(args: Args) -> anyhow::Result<()> {
    let flags = &args.model;
    if args.is_demonstration() {
        return demonstration::run(flags);
    } else if args.message.is_some() && args.command.is_some() {
        return Err(lesson::usage("give a message or a command, not both."));
    }
    let customer = Customer(args.customer.unwrap_or(1));
    if args.tools.given() {
        let db = args.orders.map_or_else(database::samples, |file| database::open(&file))?;
        let tools = agent::tools(&Orders::new(db));
        return args.tools.run(tools.map(|tool| by_hand::signed_in(tool, customer))).await;
    }

    let file = args.conversation.unwrap_or("ticket.json".into());
    let orders = args.orders.unwrap_or("orders.sqlite".into());
    let decision = match args.command {
        Some(Command::TestSet) => return test_set::run(flags).await,
        Some(_) if !file.exists() => {
            bail!("there is no {}. Name a saved conversation with --conversation.", file.display())
        }
        Some(Command::Pending) => return show::pending(&Run::load(file)?, flags.json),
        Some(Command::Approve { id }) => Some((id, Verdict::Approve)),
        Some(Command::Refuse { id, reason }) => Some((id, Verdict::Refuse(reason))),
        None => None,
    };
    ensure!(
        decision.is_none() || orders.exists(),
        "there is no {}. Give the conversation's own --orders.",
        orders.display()
    );
    let orders = Orders::new(database::open(&orders)?);

    let mut ticket = match decision {
        Some(_) => Ticket::load(&file, &orders, flags)?,
        None => Ticket::open(&file, &orders, customer, flags)?,
    };
    let step = match (decision, args.message) {
        (Some((id, verdict)), _) => ticket.decide(&id, verdict).await,
        (None, None) if ticket.run.spent.steps > 0 => ticket.resume().await,
        (None, message) => {
            ticket.say(&flags.service.question(message, fixtures::SUPPORT_SCRIPT)?).await
        }
    };
    show::outcome(step, &ticket, &orders, flags)
}

fn main() -> ExitCode {
    lesson::main(run)
}
