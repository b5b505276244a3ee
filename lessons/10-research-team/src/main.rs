//! Lesson 10: a lead plans, researchers work at once on one budget, and the report is checked.

mod args;
mod compare;

use std::{process::ExitCode, sync::Arc, time::Duration};

use agent_citations::{Checked, Citations, Evidence, MustSearch};
use agent_cli::{heading, model_says, say};
use agent_cli_answers::{model_and_judge, show};
use agent_loop::{Agent, Budget, ToolChoice};
use agent_tools::{Context, Tool};
use fixtures::TEAM_SCRIPT;
use futures::future::join_all;
use serde_json::json;

const LEAD: &str = "You lead researchers. Split the user's question into parts and call research. \
    Then answer the whole question briefly, from their findings only. \
    If they found nothing, reply only: The documents do not say.";
const RESEARCHER: &str = "Search the documents, and then answer briefly, from what you found only. \
    If they hold no answer, say so.";
const CITE: &str = "After each claim, cite its page by the title in square brackets: [Title].";
// A small model follows an example better than a schema.
const RESEARCH: &str = r#"Have researchers look up the parts of a question, all at once.
For example: {"parts": ["How heavy is the frame?", "How wide are the tyres?"]}"#;

const MAX_PARTS: usize = 4;
/// So that one researcher who goes round in circles cannot spend everyone's steps.
const STEPS_EACH: usize = 4;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Plan {
    /// One to four questions, each on one thing. A researcher sees only its own, so each must
    /// make sense alone.
    parts: Vec<String>,
}

async fn carry_out(plan: Plan, researcher: Tool, context: Context) -> Result<String, String> {
    let Plan { parts } = plan;
    if !(1..=MAX_PARTS).contains(&parts.len()) || parts.iter().any(|part| part.trim().is_empty()) {
        return Err(format!("a plan has 1 to {MAX_PARTS} parts, and none is blank. Plan again."));
    }
    // The context carries the lead's budget, so whoever is given it spends from that.
    let work = parts.iter().map(|part| researcher.run_with(json!({"task": part}), context.clone()));
    let results = join_all(work).await;
    let has_finding = results.iter().any(Result::is_ok);
    let findings = parts.iter().zip(results).map(|(part, finding)| {
        format!("Part: {part}\n{}", finding.unwrap_or_else(|error| format!("Error: {error}")))
    });
    let findings = findings.collect::<Vec<_>>().join("\n\n");
    // If no researcher finished, the lead has no ground to say that the documents are silent.
    if has_finding { Ok(findings) } else { Err(findings) }
}

async fn run(args: args::Args) -> anyhow::Result<()> {
    let (flags, library) = (&args.flags, Arc::new(args.library().await?));
    let (model, judge) = model_and_judge(flags, TEAM_SCRIPT)?;

    let [search, _read_page] = Evidence::new(library).tools();
    let researcher = Agent::new(model.clone(), format!("{RESEARCHER} {CITE}"), [search])
        .with_tool_choice(ToolChoice::Required)
        .with_hook(MustSearch::default());
    let ask_one = (researcher.clone())
        .with_budget(Budget { steps: STEPS_EACH, ..flags.budget() })
        .into_tool("researcher", "Answer one question from the documents.");

    let research = Tool::contextual("research", RESEARCH, move |plan, context| {
        carry_out(plan, ask_one.clone(), context)
    });
    // The budget limits its time.
    let research = research.with_time_limit(Duration::MAX);
    if args.tools.given() {
        return args.tools.run([research]).await;
    }

    let as_one_part = MustSearch::with("research", |question| json!({"parts": [question]}));
    let lead = Agent::new(model, format!("{LEAD} {CITE}"), [research])
        .with_tool_choice(ToolChoice::Required)
        .with_hook(Citations::new(judge.clone()).with_search(as_one_part));
    if args.compare {
        let alone = researcher.with_hook(Citations::new(judge.clone()));
        return compare::run([("alone", alone), ("team", lead)], &*judge, &args).await;
    }

    let question = flags.question(args.question.clone(), TEAM_SCRIPT)?;
    let checked = Checked::from(flags.apply(lead).run(&question).await?);
    show::report(flags, &checked, |report| {
        say!("Question: {question}\n");
        heading("The lead's questions");
        let plans =
            checked.run.tool_calls.iter().map(|it| serde_json::from_str(&it.call.arguments));
        plans.flatten().for_each(|Plan { parts }| model_says(&parts.join("\n")));
        say!();
        show::answer(report);
        show::sources(report);
    })
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
