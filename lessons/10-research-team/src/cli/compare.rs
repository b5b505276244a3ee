//! `--compare`: the same questions, documents, checks and budget, for one agent and for the team.

use std::sync::Arc;

use agent_citations::{Checked, Citations, Judge, mentions_outside_citations};
use agent_cli::{note, say};
use agent_eval::{Case, Graders};
use agent_loop::{Agent, Spent};
use anyhow::Result;

use crate::flags::Flags;

/// The fewest requests for one case: a search and an answer alone, and as a team, a plan, one
/// researcher's two and a report. Each of the two answers also has at least one claim to judge.
const FEWEST_REQUESTS: usize = 2 + 4 + 2;

pub async fn run(
    researcher: Agent,
    team: &Agent,
    judge: Arc<dyn Judge>,
    flags: &Flags,
) -> Result<()> {
    let mut cases = match &flags.cases {
        Some(file) => Case::load_all(file)?,
        None => Case::parse_all(fixtures::TEAM_CASES)?,
    };
    for case in &mut cases {
        // A plan and each part take a call, so lesson 6's usual limit of 3 is unfair to a team.
        case.max_calls.get_or_insert(flags.model.budget().tool_calls);
    }
    if flags.model.live {
        let turns: usize = cases.iter().map(|case| case.earlier.len() + 1).sum();
        let (fewest, most) = (turns * FEWEST_REQUESTS, turns * 2 * flags.model.budget().steps);
        note!(
            "This makes at least {fewest} requests: up to {most} steps, and one or two for each \
             claim. Gemini's free tier allows about 20 a day. Ctrl-C stops it."
        );
    }
    let alone = researcher.with_hook(Citations::new(judge.clone()));
    let (alone, graders) = (&alone.with_observer(flags.model.observer()), Graders::cited());

    say!("{:20} {:5}  Facts  Passed  Steps  Tokens  Seconds", "Case", "Who");
    for case in cases.iter().take_while(|_| !agent_cli::output_is_closed()) {
        for (who, agent) in [("alone", alone), ("team", team)] {
            let checked = Checked::from(case.put_to(agent).await?);
            let failures = graders.grade_with(&judge, case, &checked).await?.failures;
            let passed = if failures.is_empty() { "yes" } else { "no" };
            let facts = format!("{}/{}", facts_in_first_answer(case, &checked), case.facts.len());
            let Spent { steps, usage, time, .. } = checked.run.this_turn();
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
    let answer = sent_back
        .or(checked.findings.as_ref().map(|last| last.answer.as_str()))
        .unwrap_or_default();
    case.facts.iter().filter(|fact| mentions_outside_citations(answer, fact)).count()
}
