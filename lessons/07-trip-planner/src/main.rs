//! Lesson 7: a tool that acts waits for a person's approval.

mod add_up;
mod book;
mod demonstration;
mod person;

use std::{path::PathBuf, process::ExitCode};

use agent_loop::{Run, Toolbox};
use agent_tools::{Catalog, search_travel};
use book::Bookings;
use fixtures::TRIP_SCRIPT;
use lesson::{ModelFlags, ToolFlags, heading, note, say};

const INSTRUCTIONS: &str = "You plan trips from a travel catalog. Never do arithmetic yourself: \
    use add_up, and stay within the budget. Book only what the traveller asked for. \
    If a booking is not approved, read the reason and do not ask for the same again.";

/// Plan a trip, and make pretend bookings. Without --live, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// Your own request, which needs --local or --live
    #[arg(value_parser = lesson::not_blank)]
    question: Option<String>,
    /// Your own catalog: a CSV with the columns city,kind,name,price,unit
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
    /// Where approved bookings are added. The demonstration uses a temporary file
    #[arg(long, value_name = "FILE", default_value = "bookings.jsonl")]
    bookings: PathBuf,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    model: ModelFlags,
}

fn toolbox(catalog: Catalog, bookings: Bookings) -> Toolbox {
    let (search, add_up) = (search_travel(catalog.clone()), add_up::add_up(catalog.clone()));
    Toolbox::from([search, add_up, book::book(catalog, bookings)])
}

fn show(answer: &str, run: &Run) {
    heading("What the model says");
    say!("{answer}\n");
    heading("What was booked");
    say!("{}", book::summary(run));
}

async fn run(args: Args) -> anyhow::Result<()> {
    let flags = args.model;
    let catalog = match args.catalog {
        Some(path) => Catalog::load(path)?,
        None if args.question.is_some() || args.tools.given() => Catalog::parse(fixtures::CATALOG)?,
        None => demonstration::catalog_with_planted_entry()?,
    };
    if args.tools.given() {
        let toolbox = toolbox(catalog, Bookings::open(args.bookings)?);
        return args.tools.run(toolbox.with_approver(person::ask)).await;
    }

    let question = flags.service.question(args.question, TRIP_SCRIPT)?;
    if flags.service.is_built_in() {
        return demonstration::run(&flags, catalog, &question).await;
    }

    note!("Bookings are pretend. Those that you approve go to {}.", args.bookings.display());
    let toolbox = toolbox(catalog, Bookings::open(args.bookings)?).with_approver(person::ask);
    let http = flags.service.http(TRIP_SCRIPT)?;
    let run = flags.agent(&http, INSTRUCTIONS, toolbox)?.run(&question).await?;
    flags.report(&http, &run, |answer| show(answer, &run))
}

fn main() -> ExitCode {
    lesson::main(run)
}
