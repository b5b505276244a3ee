//! Runs the cases through lesson 5's agent.

use agent_citations::{Evidence, INSTRUCTIONS, ask};
use agent_tools::http::{Http, Tape};
use anyhow::Result;
use lesson::{ModelFlags, note};

use crate::{cases::Case, graders::GRADERS, scoreboard::Scoreboard};

/// The cases that the script has a run for.
const SCRIPTED: [&str; 7] = [
    "document-size",
    "default-port",
    "voting-members",
    "index-count",
    "summarize-deployment",
    "sourdough",
    "backup-retention",
];

pub fn choose<'a>(
    cases: &'a [Case],
    only: Option<&str>,
    is_demonstration: bool,
) -> Result<Vec<&'a Case>> {
    let is_chosen = |case: &&Case| match only {
        Some(only) => case.id == only || case.question == only,
        None => !is_demonstration || SCRIPTED.contains(&case.id.as_str()),
    };
    let chosen: Vec<&Case> = cases.iter().filter(is_chosen).collect();
    if chosen.is_empty() {
        let nearest =
            agent_tools::nearest(only.unwrap_or_default(), cases.iter().map(|case| &*case.id));
        return Err(lesson::usage(format!(
            "no case has that id or question. The nearest ids are {nearest}."
        )));
    }
    Ok(chosen)
}

/// Prints each case's row as it finishes, and returns the share of all the runs that passed.
pub async fn run(
    flags: &ModelFlags,
    http: &Http,
    evidence: &Evidence,
    cases: &[&Case],
    runs: u8,
) -> Result<f64> {
    let is_scripted = flags.service.is_built_in();
    let mut agent = flags.agent(http, INSTRUCTIONS, evidence.tools())?;
    let mut scoreboard = Scoreboard::new(cases, is_scripted, flags.json);
    if is_scripted && runs > 1 {
        note!("A script says the same every time, so --runs shows no variance without --live.");
    }
    for case in cases {
        let mut grades = Vec::new();
        for run in 0..runs {
            if is_scripted && run > 0 {
                // The script has one run of each case, so a repeat needs a fresh copy.
                let script = Http::replay(Tape::parse(fixtures::TEST_SET_SCRIPT)?);
                agent = flags.agent(&script, INSTRUCTIONS, evidence.tools())?;
            }
            let checked = ask(&agent, evidence, &case.question).await?;
            grades.push(GRADERS.map(|(_, grader)| grader(case, &checked)));
        }
        scoreboard.add(case, grades);
    }
    Ok(scoreboard.finish())
}
