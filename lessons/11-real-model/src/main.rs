//! Lesson 11: how a real model fails, and how to make it fail less, one change at a time.

mod show;
mod steps;

use std::{process::ExitCode, sync::Arc};

use agent_eval::{Case, Graders, Report, compare};
use clap::ValueEnum;
use lesson::{ModelFlags, heading, say};
use lesson_store::SearchFlags;
use steps::Step;

/// The cases of lesson 6 that every step was recorded on.
const CASES: [&str; 5] = ["default-port", "pool-size", "collscan", "notifications", "founders"];

/// Replay a small model's failures, and each mend. With no arguments, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// Only this case
    #[arg(value_parser = CASES)]
    case: Option<String>,
    /// Only the agent as it is after this step [default: plain]
    #[arg(long, value_enum)]
    step: Option<Step>,
    #[command(flatten)]
    store: SearchFlags,
    #[command(flatten)]
    model: ModelFlags,
}

async fn run(args: Args) -> anyhow::Result<()> {
    let flags = &args.model;
    if args.case.is_some() || args.step.is_some() || flags.json || !flags.service.is_built_in() {
        let report = measure(&args, args.step.unwrap_or(Step::Plain), !flags.json).await?;
        say!("{}", if flags.json { serde_json::to_string(&report)? } else { show::score(&report) });
        return Ok(());
    }

    heading("What the model reads");
    say!("{}\n", include_str!("../recordings/prompt.txt"));
    heading("What it writes");
    say!("{}\n", include_str!("../recordings/reply.txt"));

    heading(Step::Plain.title());
    let mut before = measure(&args, Step::Plain, true).await?;
    say!("{}", show::score(&before));
    for &step in &Step::value_variants()[1..] {
        let after = measure(&args, step, false).await?;
        say!();
        heading(step.title());
        say!("{}\n{}", compare(&before, &after), show::score(&after));
        before = after;
    }
    Ok(())
}

/// Runs the cases through the agent of one step, and grades them as lesson 6 does.
async fn measure(args: &Args, step: Step, shows_runs: bool) -> anyhow::Result<Report> {
    let (recipe, http) = (step.recipe(), args.model.service.http(step.recording())?);
    let evidence = recipe.evidence(Arc::new(args.store.open_samples(&http).await?));
    let agent = args.model.agent(&http, &recipe.instructions, evidence.tools())?;

    let mut cases = Case::parse_all(fixtures::CASES)?;
    cases.retain(|case| CASES.contains(&case.id.as_str()));
    cases.retain(|case| args.case.as_ref().is_none_or(|only| *only == case.id));
    let mut report = Report::default();
    for case in &cases {
        let checked = recipe.ask(&agent, &evidence, &case.question).await?;
        let graded = Graders::cited().grade(case, &checked);
        if shows_runs {
            show::run(case, &checked, &graded);
        }
        report.add(case, graded);
    }
    Ok(report)
}

fn main() -> ExitCode {
    lesson::main(run)
}
