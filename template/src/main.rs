//! Each command loads the conversation, takes it a step further, and saves it.

mod agent;
mod model;
mod stand_in;
mod test_set;
#[cfg(test)]
mod tests;
mod tools;

use std::{io::Write, path::PathBuf};

use agent_loop::{Run, Stop, Verdict};
use anyhow::{Result, bail};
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
    /// List the actions that wait
    Pending,
    /// Run one, and go on
    Approve { id: String },
    /// Refuse one, and go on
    Refuse { id: String, reason: String },
    /// Go on after an error or a kill
    Resume,
    /// Grade the agent on cases.json
    TestSet,
}

#[tokio::main]
async fn main() -> Result<()> {
    let args = Args::parse();
    // With more than one customer, also keep whose each conversation is, as lesson 12 does.
    let agent = agent::new(args.model.model().await?, tools::Customer(1), "refunds".as_ref());
    let file = &args.conversation;
    let mut run = if file.exists() { Run::load(file)? } else { agent.start() };

    match args.command {
        None => agent.say(&mut run, &args.message).await?,
        Some(Command::Approve { id }) => {
            run.decide(&id, Verdict::Approve)?;
            agent.resume(&mut run).await?;
        }
        Some(Command::Refuse { id, reason }) => {
            run.decide(&id, Verdict::Refuse(reason))?;
            // It must stand even if the model is down. An approval is saved as its action starts.
            run.save(file)?;
            agent.resume(&mut run).await?;
        }
        Some(Command::Resume) => agent.resume(&mut run).await?,
        Some(Command::Pending) => return show_waiting(&run),
        Some(Command::TestSet) => return print(test_set::grade(&agent).await?),
    }
    run.save(file)?;

    match run.answer_as::<agent::Answer>() {
        Some(answer) => print(answer.reply),
        None if run.stop == Stop::AwaitingApproval => show_waiting(&run),
        None => bail!("no answer: {}.", run.stop),
    }
}

fn show_waiting(run: &Run) -> Result<()> {
    for call in run.waiting() {
        let what = call.preview.unwrap_or(format!("{} {}", call.tool, call.arguments));
        print(format!("{} waits for approval: {what}", call.id))?;
    }
    Ok(())
}

/// A model's text must not send commands to the terminal.
fn print(text: impl ToString) -> Result<()> {
    let text = text.to_string().replace(|c: char| c.is_control() && c != '\n', " ");
    Ok(writeln!(std::io::stdout(), "{text}")?)
}
