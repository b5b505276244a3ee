//! The command line, and the documents, question and conversation that it names.

use std::path::PathBuf;

use agent_cli::{Flags, ToolFlags, not_blank};
use agent_cli_documents::SearchFlags;
use agent_library::Library;
use agent_loop::{Agent, Folder, Run, Runs};
use anyhow::{Context, Result};

/// Answer from documents, and check each claim. With no question, runs the demonstration.
#[derive(clap::Parser)]
pub struct Args {
    /// Your own question, which needs --play, --local or --live
    #[arg(value_parser = not_blank)]
    question: Option<String>,
    /// Save the conversation here, and go on with it if it is there
    #[arg(long, value_name = "FILE")]
    conversation: Option<PathBuf>,
    /// Check this answer of your own. Add --play, --local or --live for a judge
    #[arg(long, value_name = "ANSWER", requires = "read", value_parser = not_blank)]
    #[arg(allow_hyphen_values = true, conflicts_with_all = ["question", "conversation"])]
    pub check: Option<String>,
    /// With --check, a page that counts as read. Repeat it for more
    #[arg(long, value_name = "TITLE", requires = "check")]
    pub read: Vec<String>,
    #[command(flatten)]
    pub tools: ToolFlags,
    #[command(flatten)]
    store: SearchFlags,
    #[command(flatten)]
    pub flags: Flags,
}

impl Args {
    /// The demonstration's script fits only the sample pages.
    pub async fn library(&self) -> Result<Library> {
        let is_own = self.question.is_some() || self.check.is_some() || self.tools.given();
        match is_own || !self.flags.is_built_in() {
            true => self.store.open_for(&self.tools, &self.flags).await,
            false => self.store.open_samples(&self.flags).await,
        }
    }

    pub fn question(&self) -> Result<String> {
        agent_cli_answers::question(&self.flags, self.question.clone(), fixtures::CITED_SCRIPT)
    }

    /// A run that comes from `Runs` saves itself after each step.
    pub async fn conversation(&self, agent: &Agent) -> Result<Run> {
        let Some(file) = &self.conversation else { return Ok(agent.start()) };
        let runs = Runs::new(Folder::new(std::path::absolute(file)?.with_file_name("")));
        let name = file.file_name().and_then(|name| name.to_str());
        Ok(runs.open(agent, name.context("--conversation needs a file's name.")?).await?)
    }
}
