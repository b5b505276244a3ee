//! Lesson 6: measure an agent with a test set, and its retrieval with labels.

mod beir;
mod cases;
mod retrieval;
mod scoreboard;
mod suite;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use agent_eval::ReportFile;
use lesson::{ModelFlags, ToolFlags, note, say};
use lesson_store::SearchFlags;

/// Grade lesson 5's agent on a set of cases. With no arguments, runs the demonstration.
#[derive(clap::Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    suite: suite::Flags,
    #[command(flatten)]
    store: SearchFlags,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Measure vector, keyword and hybrid search. Needs no key
    Retrieval(Box<retrieval::Args>),
    /// Show the cases that changed between two reports from --save, and whether to trust it
    Compare { before: PathBuf, after: PathBuf },
}

async fn run(args: Args) -> anyhow::Result<()> {
    match args.command {
        Some(Command::Retrieval(args)) => return retrieval::run(*args).await,
        Some(Command::Compare { before, after }) => return compare(&before, &after),
        None => {}
    }
    let (suite, flags, service) = (&args.suite, &args.model, &args.model.service);
    let cases = cases::load(suite.cases.as_deref())?;
    let http = service.http(fixtures::TEST_SET_SCRIPT)?;
    let is_demonstration = service.is_built_in() && suite.cases.is_none() && !args.tools.given();
    let recipe = suite.recipe(service)?;
    let store = &args.store;
    let library = if is_demonstration {
        store.open_samples(&http).await
    } else {
        store.open_for(&args.tools, &http).await
    };
    let library = Arc::new(library?);
    let evidence = recipe.evidence(library.clone());
    if args.tools.given() {
        return args.tools.run(evidence.tools()).await;
    }

    let chosen = cases::choose(&cases, suite.question.as_deref(), is_demonstration)?;
    cases::note_missing_pages(&chosen, &library).await?;
    let report = suite.run(flags, &http, &recipe, &evidence, &chosen).await?;
    if is_demonstration && suite.question.is_none() && !flags.json && !lesson::output_is_closed() {
        say!();
        retrieval::of_cases(&library, &cases).await?;
    }
    suite.gate(&report, &chosen)
}

fn compare(before: &Path, after: &Path) -> anyhow::Result<()> {
    let (before, after) = (ReportFile::load(before)?, ReportFile::load(after)?);
    if before.scripted || after.scripted {
        note!("A report of scripted runs measures no model.");
    }
    say!("Before: {} of {} runs passed", before.passed(), before.runs());
    say!("After: {} of {} runs passed\n", after.passed(), after.runs());
    say!("{}", agent_eval::compare(&before, &after));
    Ok(())
}

fn main() -> ExitCode {
    lesson::main(run)
}
