//! Lesson 13: an agent that reads and edits the files in one folder, and runs commands there.

mod approval;
mod args;
mod command;
mod edit;
mod look;
mod show;
mod test_set;
mod todos;

use std::{path::Path, process::ExitCode, time::Duration};

use agent_cli::{Flags, Step, ask, demonstrate_in, note, unless_ctrl_c};
use agent_folder::{Checkpoint, Folder, Guidance};
use agent_loop::{Agent, Error, Flow, Hook, Message, Model, Run, Stop, Toolbox, Turn, async_trait};
use anyhow::{Context, Result};
use approval::Person;
use args::Args;
use fixtures::{CODING_SCRIPT, coding::TASKS};

const INSTRUCTIONS: &str = "You are a coding agent in a project's folder. Use the tools to do the \
    task. Read or search a file before you edit it. Put several calls in one reply where you can: \
    they run in order. After your edits, run the tests. For a task with several parts, keep a \
    to-do list. End by saying briefly what you did.";

const DEMONSTRATION: Step = Step::new(
    "The model and the person's answers are scripted. The edits and the commands are real",
    &["A test fails. Fix the code, and note the fix in the changelog."],
)
.typing(&["yes", "yes"]);

fn tools(folder: &Folder, command_limit: Duration) -> Toolbox {
    Toolbox::from([
        look::list_files(folder.clone()),
        look::search_files(folder.clone()),
        look::read_file(folder.clone()),
        look::ask_for_file(folder.clone()),
        edit::edit_file(folder.clone()),
        edit::write_file(folder.clone()),
        edit::move_file(folder.clone()),
        edit::delete_file(folder.clone()),
        // The tool enforces its own time limit, so that it can return the output so far.
        command::run_command(folder.clone(), command_limit).with_time_limit(Duration::MAX),
        todos::update_todos(),
    ])
}

fn agent(model: Model, folder: &Folder, tools: Toolbox, flags: &Flags) -> Result<Agent> {
    let guidance = Guidance::read(folder)?;
    guidance.skipped.iter().for_each(|why| note!("Skipped {why}"));
    let agent = Agent::new(model, INSTRUCTIONS, tools).with_hook(AddGuidance(guidance));
    Ok(agent.with_budget(flags.budget()).with_observer(show::observer(flags)))
}

/// Adds the project's skills, and each AGENTS.md that applies by now, to the system prompt.
struct AddGuidance(Guidance);

#[async_trait]
impl Hook for AddGuidance {
    async fn before_step(&self, _: &mut Turn<'_>, sent: &mut Vec<Message>) -> Result<Flow, Error> {
        if let Some(Message::System(prompt)) = sent.first_mut() {
            *prompt += &self.0.text();
        }
        Ok(Flow::Pass)
    }
}

/// Goes on with the task for as long as the person lets it.
async fn work(agent: &Agent, run: &mut Run, task: &str) -> Result<()> {
    let mut person = Person::default();
    agent.say(run, task).await?;
    loop {
        match run.stop {
            Stop::AwaitingApproval => person.review(run).await?,
            Stop::Spent(_) if wants_more(&run.stop).await => run.renew_budget(),
            _ => return Ok(()),
        }
        agent.resume(run).await?;
    }
}

async fn wants_more(stop: &Stop) -> bool {
    let typed = ask(&format!("The task is not done: {stop}. Type more to go on.")).await;
    typed.is_some_and(|typed| typed.trim().eq_ignore_ascii_case("more"))
}

/// Does the task in `folder`, and keeps in `copies` what it takes to undo it.
async fn do_task(args: &Args, folder: &Folder, copies: &Path) -> Result<()> {
    let (flags, tools) = (&args.flags, tools(folder, args.command_limit()));
    if args.tools.given() {
        return call_by_hand(args, tools, folder, copies).await;
    }
    let task = flags.question(args.task.clone(), CODING_SCRIPT)?;
    let agent = agent(flags.model(CODING_SCRIPT)?, folder, tools.with_deferred_approval(), flags)?;

    let (start, mut run) = (Checkpoint::take(folder, copies)?, agent.start());
    let outcome = unless_ctrl_c(work(&agent, &mut run, &task)).await.flatten();
    folder.commands_ended().await;
    let changes = start.finish()?;

    // Edits remain even if the task has failed, so report them before the error.
    if outcome.is_err() && run.actions().is_empty() {
        return outcome;
    }
    outcome.and(show::report(args, &run, &changes))
}

/// `--tools` and `--call`. A call that may change a file is a task too, so that it can be undone.
async fn call_by_hand(args: &Args, tools: Toolbox, folder: &Folder, copies: &Path) -> Result<()> {
    let may_change = args.tools.called().is_some_and(|it| edit::is_edit(it) || it == "run_command");
    let start = may_change.then(|| Checkpoint::take(folder, copies)).transpose()?;
    let tools = tools.with_async_approver(approval::review_one);
    let outcome = unless_ctrl_c(args.tools.run(tools)).await.flatten();
    folder.commands_ended().await;
    start.map(Checkpoint::finish).transpose()?;
    outcome
}

async fn run(args: Args) -> Result<()> {
    args.check()?;
    if let Some(names) = &args.test_set {
        return unless_ctrl_c(test_set::run(&args, names)).await?;
    }
    if let Some(path) = &args.folder {
        let folder = Folder::open(path).context("cannot use --folder")?;
        let cache = dirs::cache_dir().context("there is no home folder. Set HOME.")?;
        let copies = cache.join("agent-tools-in-rust/undo");
        if args.undo {
            return show::undone(&agent_folder::undo(&folder, &copies)?, &args.flags);
        }
        return do_task(&args, &folder, &copies).await;
    }
    if args.flags.is_built_in() && args.task.is_none() && !args.tools.given() {
        return demonstrate_in(".", &[DEMONSTRATION]);
    }
    note!("The folder is a temporary copy of a sample project.");
    let (sample, copies) = (test_set::set_up(&TASKS[0])?, tempfile::tempdir()?);
    do_task(&args, &Folder::open(&sample)?, copies.path()).await
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
