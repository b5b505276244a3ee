//! Lesson 7's command line: the course's flags, around the program in the folder above.

mod demonstration;
mod planner;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;

use std::{path::PathBuf, process::ExitCode};

use agent_cli::{Flags, ToolFlags, ask_approval, note};
use agent_tools::Catalog;
use anyhow::Context;
use program::{bookings::Bookings, guardrail::SpendingLimit};

/// Plan a trip, and make pretend bookings. With no flag for a model, runs the demonstration.
#[derive(clap::Parser)]
// A model that makes one call at a time needs eight steps for this trip, if it makes no mistake.
#[command(mut_arg("max_steps", |flag| flag.default_value("20")))]
#[command(mut_arg("max_tokens", |flag| flag.default_value("80000")))]
struct Args {
    /// Your own request, which needs --local or --live
    #[arg(value_parser = agent_cli::not_blank)]
    question: Option<String>,
    /// Your own catalog: a CSV with the columns city,kind,name,price,unit
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
    /// Where approved bookings are added. The demonstration uses a temporary file
    #[arg(long, value_name = "FILE", default_value = "bookings.jsonl")]
    bookings: PathBuf,
    /// A guardrail: refuse, without asking anyone, a booking that takes the total above this
    #[arg(long, value_name = "AMOUNT", conflicts_with = "call")]
    spending_limit: Option<u32>,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    model: Flags,
}

async fn run(args: Args) -> anyhow::Result<()> {
    let flags = args.model;
    let catalog = match args.catalog {
        Some(path) => Catalog::load(path)?,
        None if args.question.is_some() || args.tools.given() => Catalog::parse(fixtures::CATALOG)?,
        None => demonstration::catalog_with_planted_entry()?,
    };
    let limit = args.spending_limit.map(|limit| SpendingLimit::new(catalog.clone(), limit));
    if flags.is_built_in() && !args.tools.given() {
        let question = flags.question(args.question, fixtures::TRIP_SCRIPT)?;
        return demonstration::run(&flags, catalog, limit, &question).await;
    }

    let bookings = Bookings::open(args.bookings.clone()).context("cannot use --bookings")?;
    let tools = program::tools(catalog, bookings).with_async_approver(ask_approval);
    if args.tools.given() {
        return args.tools.run(tools).await;
    }
    let question = flags.question(args.question, fixtures::TRIP_SCRIPT)?;
    note!("Bookings are pretend. Those that you approve go to {}.", args.bookings.display());
    planner::plan(&flags, tools, limit, &question).await
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
