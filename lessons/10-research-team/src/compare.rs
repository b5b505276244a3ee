//! `--compare`: the same questions, documents, checks and budget, for one agent and for the team.

use agent_citations::{Checked, Judge, mentions_outside_citations};
use agent_cli::{note, say};
use agent_eval::{Case, Graders};
use agent_loop::{Agent, Spent};

use crate::args::Args;

pub async fn run(agents: [(&str, Agent); 2], judge: &dyn Judge, args: &Args) -> anyhow::Result<()> {
    let file = args.cases.as_ref();
    let mut cases = file.map_or_else(|| Case::parse_all(fixtures::TEAM_CASES), Case::load_all)?;
    for case in &mut cases {
        // A plan and each part take a call, so lesson 6's usual limit of 3 is unfair to a team.
        case.max_calls.get_or_insert(args.flags.budget().tool_calls);
    }
    let (agents, graders) = (agents.map(|(who, it)| (who, args.flags.apply(it))), Graders::cited());

    say!("{:20} {:5}  Facts  Passed  Steps  Tokens  Seconds", "Case", "Who");
    for case in cases.iter().take_while(|_| !agent_cli::output_is_closed()) {
        for (who, agent) in &agents {
            let checked = Checked::from(case.put_to(agent).await?);
            let failures = graders.grade_with(judge, case, &checked).await?.failures;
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
