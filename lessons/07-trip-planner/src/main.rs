//! Lesson 7: a tool that acts waits for a person's approval.

mod bill;
mod bookings;
mod demonstration;
mod guardrail;
mod tools;

use std::{path::PathBuf, process::ExitCode};

use agent_cli::{Flags, ToolFlags, ask_approval, check_actions, heading, model_says, say};
use agent_loop::{ActionState, Agent, Run, Toolbox};
use agent_tools::Catalog;
use anyhow::{Context, Result};
use bookings::Bookings;
use guardrail::SpendingLimit;
use tools::Agency;

const INSTRUCTIONS: &str = "You plan trips from a travel catalog. Never do arithmetic yourself: \
    use add_up, and stay within the budget. Book only what the traveller asked for. \
    If a booking is not approved, read the reason and do not ask for the same again.";

/// Plan a trip, and make pretend bookings. With no request and no model, runs the demonstration.
#[derive(clap::Parser)]
// A model that makes one call at a time needs eight steps for this trip, if it makes no mistake.
#[command(mut_arg("max_steps", |flag| flag.default_value("20")))]
struct Args {
    /// Your own request
    #[arg(value_parser = agent_cli::not_blank)]
    question: Option<String>,
    /// Your own catalog: a CSV with the columns city,kind,name,price,unit
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
    /// Where approved bookings are added. The demonstration uses a temporary file
    #[arg(
        long,
        value_name = "FILE",
        default_value = "bookings.jsonl",
        overrides_with = "bookings"
    )]
    bookings: PathBuf,
    /// A guardrail: refuse, without asking anyone, a booking that takes the total above this
    #[arg(long, value_name = "AMOUNT", conflicts_with = "call")]
    spending_limit: Option<u32>,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    flags: Flags,
}

async fn run(args: Args) -> Result<()> {
    let flags = args.flags;
    let is_our_trip = args.question.as_ref().is_none_or(|it| it == demonstration::REQUEST);
    let catalog = match args.catalog {
        Some(path) => Catalog::load(path)?,
        None if args.tools.given() || !is_our_trip => Catalog::parse(fixtures::CATALOG)?,
        None if args.question.is_none() && flags.is_built_in() => {
            return demonstration::run(args.spending_limit);
        }
        None => demonstration::catalog_with_planted_entry()?,
    };
    let bookings = Bookings::open(args.bookings).context("cannot use --bookings")?;

    let agency = Agency { catalog: catalog.clone(), bookings };
    let tools = Toolbox::from(agency.tools()).with_async_approver(ask_approval);
    if args.tools.given() {
        return args.tools.run(tools).await;
    }
    let model = flags.model(fixtures::TRIP_SCRIPT)?;
    let mut agent = flags.apply(Agent::new(model, INSTRUCTIONS, tools));
    if let Some(limit) = args.spending_limit {
        agent = agent.with_hook(SpendingLimit::new(catalog, limit));
    }

    let mut run = agent.start();
    let outcome = agent.say(&mut run, &flags.question(args.question, fixtures::TRIP_SCRIPT)?).await;
    if outcome.is_err() && run.actions().is_empty() {
        return Ok(outcome?);
    }

    // A booking stands even if the model's service fails afterwards, so errors come last.
    let reported = flags.report(&run, |answer| {
        heading("What the model says");
        model_says(answer);
        say!();
    });
    if !flags.json {
        print_bookings(&run);
    }
    check_actions(&run.actions())?;
    outcome?;
    reported
}

/// The model may be wrong about what was booked, so this is the program's own record.
fn print_bookings(run: &Run) {
    heading("What was booked");
    let mut booked = run.actions();
    booked.retain(|action| action.state == ActionState::Done);
    for action in &booked {
        say!("Booked (pretend):\n{}", action.preview.as_deref().unwrap_or(&action.tool));
    }
    if run.actions().iter().any(|action| action.state == ActionState::Unknown) {
        say!("A booking was cut short. Check the bookings file.");
    } else if booked.is_empty() {
        say!("Nothing was booked.");
    }
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
