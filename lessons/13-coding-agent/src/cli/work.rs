//! Gives the agent one task, and reports what it says and what it did.

use agent_cli::{Flags, heading, model_says, note, say, unless_ctrl_c};
use agent_loop::Toolbox;
use anyhow::Result;

use crate::{
    program::{self, folder::Folder, guidance::Guidance, summary::summary},
    show,
};

pub async fn run(
    flags: &Flags,
    folder: &Folder,
    tools: Toolbox,
    task: &str,
    print: show::Print,
) -> Result<()> {
    let guidance = Guidance::read(folder);
    guidance.skipped.iter().for_each(|why| note!("Skipped {why}"));
    let agent = program::agent(flags.model(fixtures::CODING_SCRIPT)?, &guidance, tools)
        .with_budget(flags.budget())
        .with_observer(show::observer(flags, print));

    print(&format!("Task: {task}\n"));
    let mut run = agent.start();
    let outcome = unless_ctrl_c(agent.say(&mut run, task)).await.and_then(|it| Ok(it?));
    if outcome.is_err() && run.actions().is_empty() {
        return outcome;
    }

    // Edits remain even if the turn has failed, so report them before the error.
    let reported = flags.report(&run, |answer| {
        say!();
        heading("What the model says");
        model_says(answer);
    });
    if !flags.json {
        say!();
        heading("What was done");
        say!("{}", summary(&run));
    }
    outcome.and(reported)
}
