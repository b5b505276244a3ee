//! Grades the agent on cases.json. Nothing is approved, so nothing is changed.

use agent_eval::{Case, Graders, Report};
use agent_loop::Agent;
use anyhow::Result;

pub async fn grade(agent: &Agent) -> Result<Report> {
    let (graders, mut report) = (Graders::standard(), Report::default());
    for case in &Case::parse_all(include_str!("../cases.json"))? {
        report.add(case, graders.grade(case, &agent.run(&case.question).await?));
    }
    Ok(report)
}
