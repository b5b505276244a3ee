//! `--compare`: the same questions, documents, checks and budget, for one agent and for the team.

use std::path::PathBuf;

use agent_citations::{Checked, Evidence, ask, mentions_outside_citations};
use agent_eval::{Case, Graders};
use agent_loop::{Agent, Spent};
use anyhow::Result;
use lesson::{note, say};

pub async fn run(
    alone: &Agent,
    team: &Agent,
    evidence: &Evidence,
    cases: Option<PathBuf>,
) -> Result<()> {
    let cases = cases.map_or_else(|| Case::parse_all(fixtures::TEAM_CASES), Case::load_all)?;
    // The two have different tools, so only what they answer and spend is graded.
    let graders = Graders::cited().with("calls", |_, _| Ok(()));

    say!("{:20} {:5}  Facts  Passed  Steps  Tokens  Seconds", "Case", "Who");
    for case in cases.iter().take_while(|_| !lesson::output_is_closed()) {
        for (who, agent) in [("alone", alone), ("team", team)] {
            let checked = ask(agent, evidence, &case.question).await?;
            let failures = graders.grade(case, &checked).failures;
            let passed = if failures.is_empty() { "yes" } else { "no" };
            let facts = format!("{}/{}", facts_in_first_answer(case, &checked), case.facts.len());
            let Spent { steps, usage, time, .. } = checked.run.spent;
            let (id, tokens, seconds) = (&case.id, usage.total_tokens, time.as_secs());
            say!("{id:20} {who:5}  {facts:>5}  {passed:>6}  {steps:5}  {tokens:6}  {seconds:7}");
            failures.values().for_each(|reason| note!("  {reason}"));
        }
    }
    Ok(())
}

/// Counted before any check, so that finding a fact and citing it are told apart.
fn facts_in_first_answer(case: &Case, checked: &Checked) -> usize {
    let sent_back = checked.sent_back.as_ref().map(|(answer, _)| answer.as_str());
    let answer = sent_back.or(checked.run.answer()).unwrap_or_default();
    case.facts.iter().filter(|fact| mentions_outside_citations(answer, fact)).count()
}
