//! Each command loads the conversation and continues it. The conversation saves itself as it goes.

mod agent;
mod model;
mod stand_in;
mod test_set;
#[cfg(test)]
mod tests;
mod tools;

use std::{io::Write, path::PathBuf};

use agent_loop::{Run, Stop, Verdict};
use anyhow::{Result, bail, ensure};
use clap::Parser;

/// An agent whose actions wait for approval.
#[derive(Parser)]
struct Args {
    /// What to say
    #[arg(default_value = "Where is order 18?")]
    message: String,
    /// Where the conversation is saved
    #[arg(long, global = true, value_name = "FILE", default_value = "conversation.json")]
    conversation: PathBuf,
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    model: model::ModelFlags,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the actions that wait, have failed, or have an unknown outcome
    Pending,
    /// Approve and run an action, and continue the conversation
    Approve { id: String },
    /// Refuse an action, and continue the conversation
    Refuse { id: String, reason: String },
    /// Run a failed or unknown action again
    Retry { id: String },
    /// Close a failed or unknown action that you have dealt with
    Settle { id: String, note: String },
    /// Continue after an error, or after the program was killed
    Resume,
    /// Grade the agent on cases.json
    TestSet,
}

fn main() -> Result<()> {
    // This sets variables, which is safe only before there are other threads. Its error is not
    // shown, because it quotes the line, and that may hold a key.
    if dotenvy::dotenv().is_err_and(|error| !error.not_found()) {
        eprintln!("Part of .env cannot be read. Put quotes around any value that has spaces.");
    }
    run(Args::parse())
}

#[tokio::main]
async fn run(args: Args) -> Result<()> {
    // With more than one customer, also record who owns each conversation, as lesson 12 does.
    let mut agent = agent::new(args.model.model().await?, tools::Customer(1), "refunds".as_ref());
    if args.model.trace {
        agent = agent.with_observer(model::trace);
    }
    let file = &args.conversation;
    let mut run = if file.exists() { Run::load(file)? } else { agent.start() };
    let said_before = run.messages.len();

    let outcome = match args.command {
        Some(Command::Pending) => return show_open_actions(&run),
        Some(Command::TestSet) => return print(test_set::grade(&agent).await?),
        Some(Command::Settle { id, note }) => {
            run.settle(&id, &note)?;
            return Ok(run.save(file)?);
        }
        Some(Command::Approve { id }) => {
            run.decide(&id, Verdict::Approve)?;
            agent.resume(&mut run).await
        }
        Some(Command::Refuse { id, reason }) => {
            run.decide(&id, Verdict::Refuse(reason))?;
            agent.resume(&mut run).await
        }
        Some(Command::Retry { id }) => {
            run.retry(&id)?;
            agent.resume(&mut run).await
        }
        Some(Command::Resume) => agent.resume(&mut run).await,
        None => {
            // From its first save on, a run saves itself.
            run.save(file)?;
            agent.say(&mut run, &args.message).await
        }
    };

    // An earlier reply may be out of date after a retry, so only a new one is shown.
    if let Some(answer) =
        run.answer_as::<agent::Answer>().filter(|_| run.messages.len() > said_before)
    {
        print(answer.reply)?;
    }
    show_open_actions(&run)?;
    outcome?;
    // Whatever the model said, the program's own record decides whether the command worked.
    let went_wrong = run.open_actions().iter().any(|action| action.state.went_wrong());
    ensure!(!went_wrong, "an action went wrong. Use `retry ID`, or `settle ID NOTE`.");
    match run.stop {
        Stop::Answered(_) | Stop::AwaitingApproval => Ok(()),
        stop => bail!("no answer: {stop}."),
    }
}

fn show_open_actions(run: &Run) -> Result<()> {
    run.open_actions().iter().try_for_each(print)
}

/// A model's text must not send commands to the terminal.
fn print(text: impl ToString) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", agent_tools::printable(&text.to_string()))?)
}
