//! Lesson 6: measure an agent with a test set, and its retrieval with labels.

mod beir;
mod cases;
mod graders;
mod metrics;
mod retrieval;
mod scoreboard;
mod suite;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use agent_citations::Evidence;
use anyhow::ensure;
use lesson::{ModelFlags, ToolFlags};
use lesson_store::SearchFlags;

/// Grade lesson 5's agent on a set of cases. With no arguments, runs the demonstration.
#[derive(clap::Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Only the case with this question or id
    question: Option<String>,
    /// Your own cases, in the form of fixtures/cases.json
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// How many times to run each case
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=100))]
    runs: u8,
    /// Exit with 1 if less than this share of the runs pass, as 0.8 or 80%
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = scoreboard::share)]
    min_pass: f64,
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
    Retrieval(retrieval::Args),
}

async fn run(args: Args) -> anyhow::Result<()> {
    if let Some(Command::Retrieval(args)) = args.command {
        return retrieval::run(args).await;
    }
    let (flags, service) = (&args.model, &args.model.service);
    let cases = cases::load(args.cases.as_deref())?;
    let http = service.http(fixtures::TEST_SET_SCRIPT)?;
    let is_demonstration = service.is_built_in() && args.cases.is_none() && !args.tools.given();
    let store = &args.store;
    let library = if is_demonstration {
        store.open_samples(&http).await
    } else {
        store.open_for(&args.tools, &http).await
    };
    let library = Arc::new(library?);
    let evidence = Evidence::new(library.clone());
    if args.tools.given() {
        return args.tools.run(evidence.tools()).await;
    }

    let chosen = suite::choose(&cases, args.question.as_deref(), is_demonstration)?;
    let passed = suite::run(flags, &http, &evidence, &chosen, args.runs).await?;
    if args.question.is_none() && args.runs == 1 {
        http.finish()?;
    }
    if is_demonstration && args.question.is_none() && !flags.json {
        lesson::say!();
        retrieval::of_cases(&library, &cases).await?;
    }
    ensure!(
        passed >= args.min_pass,
        "fewer runs passed than --min-pass asks. See a failure with --trace and its id."
    );
    Ok(())
}

fn main() -> ExitCode {
    lesson::main(run)
}
