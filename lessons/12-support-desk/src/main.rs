//! Lesson 12: a support desk. A customer runs it with a message. The staff run it with `approve` or
//! `refuse`, in another process and at any later time.

mod args;
mod desk;
mod show;
mod test_set;

use std::{path::Path, process::ExitCode};

use agent_loop::{Folder, Runs, Toolbox, Which};
use anyhow::{Result, ensure};
use args::{Args, Command};
use desk::{Desk, load};
use support_desk::{
    database, open_runs,
    orders::{Customer, Orders},
};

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
            let db = orders.map_or_else(database::samples, |file| database::open(&file))?;
            let toolbox = Toolbox::from(support_desk::tools(&Orders::new(db)?));
            return tools.run(toolbox.with_context(customer)).await;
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
    let desk = Desk::open(runs, orders, flags).await?;
    match command {
        Some(Command::Staff(decision)) => desk.decide(&name, decision).await,
        Some(Command::Delete { .. }) => desk.delete(customer, &name).await,
        Some(Command::Conversations) => desk.list(customer).await,
        _ => desk.serve(customer, &name, message).await,
    }
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
