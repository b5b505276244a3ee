//! The command line, and the documents that it names.

use std::{path::PathBuf, sync::Arc};

use agent_cli::{ToolFlags, usage};
use agent_cli_documents::SearchFlags;
use agent_tools::Documents;
use anyhow::Result;
use fixtures::TEAM_SCRIPT;

/// Have a team of agents answer from documents. With no question, runs the demonstration.
#[derive(clap::Parser)]
// The usual 8 steps are for one agent.
#[command(mut_arg("max_steps", |steps| steps.default_value("20")))]
pub struct Flags {
    /// Your own question, which needs --local or --live
    #[arg(value_parser = agent_cli::not_blank)]
    question: Option<String>,
    /// Put some test cases to one agent and to the team, and compare them
    #[arg(long, conflicts_with_all = ["question", "json"])]
    pub compare: bool,
    /// Your own cases to compare on, as in lesson 6
    #[arg(long, value_name = "FILE", requires = "compare")]
    pub cases: Option<PathBuf>,
    #[command(flatten)]
    store: SearchFlags,
    #[command(flatten)]
    pub tools: ToolFlags,
    #[command(flatten)]
    pub model: agent_cli::Flags,
}

impl Flags {
    pub async fn open(&self) -> Result<Arc<dyn Documents>> {
        let service = &self.model;
        if self.compare && service.is_built_in() {
            return Err(usage("--compare measures a real model. Add --local or --live."));
        }
        let library = if service.is_built_in() && self.question.is_none() && !self.tools.given() {
            self.store.open_samples(service).await?
        } else {
            self.store.open_for(&self.tools, service).await?
        };
        Ok(Arc::new(library))
    }

    pub fn question(&self) -> Result<String> {
        self.model.question(self.question.clone(), TEAM_SCRIPT)
    }
}
