//! The team: a researcher, a tool that sets several of them to work, and a lead who calls it.

use std::time::Duration;

use agent_citations::{ADMISSION, Evidence, MustSearch};
use agent_loop::{Agent, Budget, Model, ToolChoice};
use agent_tools::{Context, Tool};
use futures::future::join_all;
use serde_json::json;

const LEAD: &str = "You lead researchers. Split the user's question into parts and call research. \
    Then answer the whole question briefly, from their findings only.";
const RESEARCHER: &str = "Search the documents, and then answer briefly, from what you found only. \
    If they hold no answer, say so.";
const CITE: &str = "After each claim, cite its page by the title in square brackets: [Title].";

const MAX_PARTS: usize = 4;
/// So that one researcher who goes round in circles cannot spend everyone's steps.
const STEPS_EACH: usize = 4;
/// So that every finding fits in one tool result.
const BYTES_EACH: usize = 2_500;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Plan {
    /// One to four questions, each on one thing. A researcher sees only its own, so each must
    /// make sense alone.
    parts: Vec<String>,
}

pub fn researcher(model: Model, evidence: &Evidence) -> Agent {
    let [search, _read_page] = evidence.tools();
    Agent::new(model, format!("{RESEARCHER} {CITE}"), [search])
        .with_tool_choice(ToolChoice::Required)
        // Some servers ignore a tool choice.
        .with_hook(MustSearch::default())
}

/// The lead has no search of its own, and has to start with a plan.
pub fn lead(model: Model, research: Tool) -> Agent {
    let instructions = format!("{LEAD} {CITE} If they found nothing, reply only: {ADMISSION}");
    Agent::new(model, instructions, [research]).with_tool_choice(ToolChoice::Required)
}

/// If the lead skips its plan, the whole question is researched as one part.
pub fn must_research() -> MustSearch {
    MustSearch::with("research", |question| json!({"parts": [question]}))
}

pub fn research(researcher: Agent, budget: Budget) -> Tool {
    let researcher = researcher
        .with_budget(Budget { steps: STEPS_EACH, ..budget })
        .into_tool("researcher", "Answer one question from the documents.")
        .with_size_limit(BYTES_EACH);
    // A small model follows an example better than a schema.
    let description = concat!(
        "Have researchers look up the parts of a question, all at once. ",
        r#"For example: {"parts": ["How heavy is the frame?", "How wide are the tyres?"]}"#,
    );
    Tool::contextual("research", description, move |plan, context| {
        carry_out(plan, researcher.clone(), context)
    })
    // The budget limits its time.
    .with_time_limit(Duration::MAX)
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
