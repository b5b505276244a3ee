//! Lesson 10: a lead plans, researchers work at once on one budget, and the report is checked.

mod compare;
mod show;
mod team;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use agent_citations::{Evidence, ask};
use anyhow::ensure;
use fixtures::TEAM_SCRIPT;
use lesson::{ModelFlags, ToolFlags, usage};
use lesson_store::SearchFlags;

/// Have a team of agents answer from documents. With no question, runs the demonstration.
#[derive(clap::Parser)]
// The usual 8 steps are for one agent.
#[command(mut_arg("max_steps", |steps| steps.default_value("20")))]
struct Args {
    /// Your own question, which needs --local or --live
    #[arg(value_parser = lesson::not_blank)]
    question: Option<String>,
    /// Put some test cases to one agent and to the team, and compare them
    #[arg(long, conflicts_with_all = ["question", "json"])]
    compare: bool,
    /// Your own cases to compare on, as in lesson 6
    #[arg(long, value_name = "FILE", requires = "compare")]
    cases: Option<PathBuf>,
    #[command(flatten)]
    store: SearchFlags,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    model: ModelFlags,
}

async fn run(args: Args) -> anyhow::Result<()> {
    let flags = args.model;
    if args.compare && flags.service.is_built_in() {
        return Err(usage("--compare measures a real model. Add --local or --live."));
    }
    let http = flags.service.http(TEAM_SCRIPT)?;
    let library = if flags.service.is_built_in() && args.question.is_none() && !args.tools.given() {
        args.store.open_samples(&http).await?
    } else {
        args.store.open_for(&args.tools, &http).await?
    };
    let evidence = Evidence::new(Arc::new(library));

    let (model, budget) = (flags.model(&http)?, flags.budget());
    let researcher = team::researcher(model.clone(), &evidence).with_budget(budget);
    let research = team::research(researcher.clone(), budget);
    if args.tools.given() {
        return args.tools.run([research]).await;
    }
    let lead = team::lead(model, research).with_budget(budget).with_observer(flags.observer());
    if args.compare {
        let alone = researcher.with_observer(flags.observer());
        return compare::run(&alone, &lead, &evidence, args.cases).await;
    }

    let question = flags.service.question(args.question, TEAM_SCRIPT)?;
    let checked = ask(&lead, &evidence, &question).await?;
    flags.report(&http, &checked.run, Some(checked.verdict_json()), |report| {
        show::text(&question, report, &checked, budget);
    })?;
    ensure!(
        checked.verdict.is_ok(),
        "the report failed its checks twice, so do not rely on it. \
         Ask more narrowly, or try another --model."
    );
    Ok(())
}

fn main() -> ExitCode {
    lesson::main(run)
}
