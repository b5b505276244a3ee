//! Lesson 5: an agent over documents, whose citations are checked by code.

mod by_hand;
mod show;

use std::{process::ExitCode, sync::Arc};

use agent_citations::Recipe;
use anyhow::ensure;
use fixtures::CITED_SCRIPT;
use lesson::{ModelFlags, ToolFlags};
use lesson_store::SearchFlags;

/// Answer from documents, with checked citations. With no question, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// Your own question, which needs --local or --live
    #[arg(value_parser = lesson::not_blank)]
    question: Option<String>,
    #[command(flatten)]
    by_hand: by_hand::Flags,
    #[command(flatten)]
    store: SearchFlags,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    model: ModelFlags,
}

async fn run(args: Args) -> anyhow::Result<()> {
    let flags = args.model;
    let http = flags.service.http(CITED_SCRIPT)?;
    if let Some(answer) = &args.by_hand.check {
        return args.by_hand.run(answer, &args.store.open(&http).await?).await;
    }

    let mut recipe = Recipe::default();
    // A model that is able to cite is held to it.
    recipe.finds_source &= flags.service.is_local()?;
    let library = if flags.service.is_built_in() && args.question.is_none() && !args.tools.given() {
        args.store.open_samples(&http).await?
    } else {
        args.store.open_for(&args.tools, &http).await?
    };
    let evidence = recipe.evidence(Arc::new(library));
    if args.tools.given() {
        return args.tools.run(evidence.tools()).await;
    }

    let question = flags.service.question(args.question, CITED_SCRIPT)?;
    let agent = flags.agent(&http, &recipe.instructions, evidence.tools())?;
    let checked = recipe.ask(&agent, &evidence, &question).await?;

    flags.report(&http, &checked.run, Some(checked.verdict_json()), |answer| {
        show::text(&question, answer, &checked, flags.budget());
    })?;
    ensure!(
        checked.verdict.is_ok(),
        "the answer failed its checks twice, so do not rely on it. \
         Ask more narrowly, or try another --model."
    );
    Ok(())
}

fn main() -> ExitCode {
    lesson::main(run)
}
