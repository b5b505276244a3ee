//! Lesson 13: an agent that reads and edits the files in one folder, and runs commands there.

pub mod change;
pub mod command;
pub mod edit;
pub mod folder;
pub mod guidance;
pub mod in_order;
pub mod look;
pub mod permissions;
pub mod shell;
pub mod summary;
pub mod todos;

use std::time::Duration;

use agent_loop::{Agent, Budget, Model, Proposal, Provider, Toolbox, Verdict};
use agent_tools::{http::Http, printable};
use folder::Folder;
use guidance::Guidance;
use permissions::Permissions;

const INSTRUCTIONS: &str = "You are a coding agent in a project's folder. Use the tools to do the \
    task. Read a file before you edit it. After an edit, run the tests. For a task with several \
    parts, keep a to-do list. End by saying briefly what you did.";

pub const BUDGET: Budget =
    Budget { steps: 40, tool_calls: 80, tokens: 400_000, time: Duration::from_secs(1_800) };

pub fn tools(folder: &Folder, command_limit: Duration) -> Toolbox {
    Toolbox::from([
        look::list_files(folder.clone()),
        look::search_files(folder.clone()),
        look::read_file(folder.clone()),
        edit::edit_file(folder.clone()),
        edit::write_file(folder.clone()),
        // The tool enforces its own time limit, so that it can return the output so far.
        command::run_command(folder.clone(), command_limit).with_time_limit(Duration::MAX),
        todos::update_todos(),
    ])
}

pub fn agent(model: Model, guidance: &Guidance, tools: Toolbox) -> Agent {
    let instructions = format!("{INSTRUCTIONS}{}", guidance.text);
    Agent::new(model, instructions, tools).with_hook(in_order::InOrder).with_budget(BUDGET)
}

/// The approver. It shows each diff and command, and asks unless the person has allowed it already.
async fn ask_person(permissions: Permissions, proposal: Proposal) -> Verdict {
    println!("{}", printable(proposal.preview.as_deref().unwrap_or_default()));
    if permissions.cover(&proposal) {
        return Verdict::Approve;
    }
    println!("{}", permissions::choices(&proposal));
    // The line is read on a thread of its own, so that Ctrl-C works while we wait.
    let (sender, typed) = tokio::sync::oneshot::channel();
    std::thread::spawn(|| sender.send(std::io::stdin().lines().next().and_then(Result::ok)));
    permissions.decide(&proposal, typed.await.unwrap_or_default().as_deref())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let [_, path, task] = &std::env::args().collect::<Vec<_>>()[..] else {
        anyhow::bail!("give a folder, and then a task in quotes");
    };
    let (folder, permissions) = (Folder::open(path)?, Permissions::default());
    let tools = tools(&folder, Duration::from_secs(120))
        .with_async_approver(move |proposal| ask_person(permissions.clone(), proposal));
    let guidance = Guidance::read(&folder);
    guidance.skipped.iter().for_each(|why| eprintln!("Skipped: {}", printable(why)));
    let model = Model::new(&Http::live(), Provider::from_env());
    let agent = agent(model, &guidance, tools);

    let mut run = agent.start();
    // Ctrl-C does not reach a running command. Dropping the turn is what ends it.
    let outcome = tokio::select! {
        outcome = agent.say(&mut run, task) => outcome.map_err(anyhow::Error::from),
        _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("stopped by Ctrl-C")),
    };

    println!("The model says: {}", printable(run.answer().unwrap_or("nothing")));
    println!("{}", printable(&summary::summary(&run)));
    outcome?;
    anyhow::ensure!(run.answer().is_some(), "no answer: {}", run.stop);
    anyhow::ensure!(run.open_actions().is_empty(), "an edit or a command went wrong");
    Ok(())
}
