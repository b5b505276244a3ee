//! Lesson 11: one change at a time. Each is measured on the same cases as the one before.

mod show;

use std::{process::ExitCode, sync::Arc};

use agent_citations::{Checked, Recipe};
use agent_cli::{Flags, heading, say};
use agent_cli_documents::SearchFlags;
use agent_eval::{Case, Graders, Report, compare};
use agent_loop::Agent;
use anyhow::Result;

/// The cases of lesson 6 that every version was recorded on.
const CASES: [&str; 5] = ["default-port", "pool-size", "collscan", "notifications", "founders"];

/// Replay a small model's failures, and each fix. With no arguments, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// Only this case
    #[arg(value_parser = CASES)]
    case: Option<String>,
    /// Only this version of the agent [default: plain]
    #[arg(long, alias = "step", value_enum)]
    agent: Option<Version>,
    #[command(flatten)]
    store: SearchFlags,
    #[command(flatten)]
    flags: Flags,
}

/// Each version of the agent keeps the changes of those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd, clap::ValueEnum)]
enum Version {
    Plain,
    Source,
    Search,
    #[value(alias = "mended")]
    AnswerOnly,
}

fn recipe(version: Version) -> Recipe {
    let mut recipe = Recipe::plain();
    recipe.finds_source = version >= Version::Source;
    if version >= Version::Search {
        (recipe.must_search, recipe.passages) = (true, 3);
    }
    recipe.plain_prompt = version >= Version::AnswerOnly;
    recipe
}

/// Runs the cases through one version, and grades them as lesson 6 does.
async fn measure(version: Version, args: &Args, shows_runs: bool) -> Result<Report> {
    let recording = match version {
        Version::Plain => include_str!("../recordings/plain.json"),
        Version::Source => include_str!("../recordings/source.json"),
        Version::Search => include_str!("../recordings/search.json"),
        Version::AnswerOnly => include_str!("../recordings/answer-only.json"),
    };
    let (model, judge) = agent_cli_answers::model_and_judge(&args.flags, recording)?;
    let (recipe, pages) = (recipe(version), args.store.open_samples(&args.flags).await?);
    let agent = Agent::new(model, &recipe.instructions, recipe.evidence(Arc::new(pages)).tools());
    let agent = args.flags.apply(recipe.with_check(agent, judge.clone()));

    let mut cases = Case::parse_all(fixtures::CASES)?;
    cases.retain(|case| args.case.as_ref().map_or(CASES.contains(&&*case.id), |id| *id == case.id));
    let mut report = Report::default();
    for case in &cases {
        let checked = Checked::from(case.put_to(&agent).await?);
        let graded = Graders::cited().grade_with(&judge, case, &checked).await?;
        if shows_runs {
            show::run(case, &checked, &graded);
        }
        report.add(case, graded);
    }
    Ok(report)
}

async fn run(args: Args) -> Result<()> {
    let passed = |report: &Report| say!("Passed: {} of {}", report.passed(), report.runs());
    let (version, json) = (args.agent.unwrap_or(Version::Plain), args.flags.json);
    if args.case.is_some() || args.agent.is_some() || json || !args.flags.is_built_in() {
        let report = measure(version, &args, !json).await?;
        if json {
            say!("{}", serde_json::to_string(&report)?)
        } else {
            passed(&report)
        }
        return Ok(());
    }

    heading("What the model reads");
    say!("{}\n", include_str!("../recordings/prompt.txt"));
    heading("What it writes");
    say!("{}\n", include_str!("../recordings/reply.txt"));

    heading("The plain agent");
    let mut before = measure(Version::Plain, &args, true).await?;
    passed(&before);
    for (version, change) in [
        (Version::Source, "Change 1: the judge finds the source"),
        (Version::Search, "Change 2: the first call is a search, for three passages"),
        (Version::AnswerOnly, "Change 3: the model is asked only to answer"),
    ] {
        let after = measure(version, &args, false).await?;
        say!();
        heading(change);
        say!("{}", compare(&before, &after));
        passed(&after);
        before = after;
    }
    Ok(())
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
