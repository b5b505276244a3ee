//! The command line, and the documents that it names.

use std::path::PathBuf;

use agent_cli::{Flags, ToolFlags, usage};
use agent_cli_documents::SearchFlags;
use agent_library::Library;

/// Have a team of agents answer from documents. With no question, runs the demonstration.
#[derive(clap::Parser)]
// The usual 8 steps are for one agent.
#[command(mut_arg("max_steps", |steps| steps.default_value("20")))]
pub struct Args {
    /// Your own question, which needs --play, --local or --live
    #[arg(value_parser = agent_cli::not_blank)]
    pub question: Option<String>,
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
    pub flags: Flags,
}

impl Args {
    /// The demonstration's script fits only the sample pages.
    pub async fn library(&self) -> anyhow::Result<Library> {
        if self.compare && self.flags.is_built_in() {
            return Err(usage("--compare measures a real model. Add --local or --live."));
        }
        match self.question.is_some() || self.tools.given() || !self.flags.is_built_in() {
            true => self.store.open_for(&self.tools, &self.flags).await,
            false => self.store.open_samples(&self.flags).await,
        }
    }
}
