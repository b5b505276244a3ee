//! Lesson 12's command line: the course's flags, around the program in the folder above.

mod args;
mod demonstration;
mod show;
mod staff;
mod test_set;
mod ticket;

use std::process::ExitCode;

use agent_loop::Toolbox;
use args::{Args, Command};
use support_desk::{
    database,
    orders::{Customer, Orders},
    place::Place,
};
use ticket::Ticket;

async fn run(args: Args) -> anyhow::Result<()> {
    let flags = &args.model;
    if args.is_demonstration() {
        return demonstration::run(flags);
    } else if args.message.is_some() && args.command.is_some() {
        return Err(agent_cli::usage("give a message or a command, not both."));
    }
    let customer = Customer(args.customer.unwrap_or(1));
    if args.tools.given() {
        let db = args.orders.map_or_else(database::samples, |file| database::open(&file))?;
        let tools = Toolbox::from(support_desk::tools(&Orders::new(db)));
        return args.tools.run(tools.with_context(customer)).await;
    } else if let Some(Command::TestSet) = args.command {
        return test_set::run(flags).await;
    }

    let conversation = args.conversation.unwrap_or("ticket.json".into());
    let place = Place::new(conversation, args.runs.as_deref()).await?;
    let orders = args.orders.unwrap_or("orders.sqlite".into());
    if let Some(Command::Staff(command)) = args.command {
        return staff::run(command, &place, &orders, flags).await;
    }

    let orders = Orders::new(database::open(&orders)?);
    let mut ticket = Ticket::open(&place, &orders, customer, flags).await?;
    let step = match args.message {
        None if !ticket.run.question().is_empty() => ticket.resume().await,
        given => ticket.say(&flags.question(given, fixtures::SUPPORT_SCRIPT)?).await,
    };
    show::outcome(step, &ticket, &orders, flags)
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
