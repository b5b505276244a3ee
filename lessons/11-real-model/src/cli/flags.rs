//! The command line, and the cases that it chooses.

use agent_cli_documents::SearchFlags;
use agent_eval::Case;

use crate::steps::Step;

/// The cases of lesson 6 that every step was recorded on.
const CASES: [&str; 5] = ["default-port", "pool-size", "collscan", "notifications", "founders"];

/// Replay a small model's failures, and each fix. With no arguments, runs the demonstration.
#[derive(clap::Parser)]
pub struct Flags {
    /// Only this case
    #[arg(value_parser = CASES)]
    case: Option<String>,
    /// Only the agent as it is after this step [default: plain]
    #[arg(long, value_enum)]
    pub step: Option<Step>,
    #[command(flatten)]
    pub store: SearchFlags,
    #[command(flatten)]
    pub model: agent_cli::Flags,
}

impl Flags {
    pub fn is_demonstration(&self) -> bool {
        let chooses = self.case.is_some() || self.step.is_some() || self.model.json;
        !chooses && self.model.is_built_in()
    }

    pub fn cases(&self) -> anyhow::Result<Vec<Case>> {
        let mut cases = Case::parse_all(fixtures::CASES)?;
        cases.retain(|case| CASES.contains(&case.id.as_str()));
        cases.retain(|case| self.case.as_ref().is_none_or(|only| *only == case.id));
        Ok(cases)
    }
}
