//! The command line, and the documents, question and conversation that it names.

use std::{path::PathBuf, sync::Arc};

use agent_cli_documents::SearchFlags;
use agent_loop::{Agent, Run};
use agent_tools::Documents;
use anyhow::Result;
use fixtures::CITED_SCRIPT;

use crate::by_hand;

/// Answer from documents, and check each claim. With no question, runs the demonstration.
#[derive(clap::Parser)]
pub struct Flags {
    /// Your own question, which needs --local or --live
    #[arg(value_parser = agent_cli::not_blank)]
    question: Option<String>,
    /// Save the conversation here, and go on with it if it is there
    #[arg(long, value_name = "FILE")]
    conversation: Option<PathBuf>,
    #[command(flatten)]
    pub by_hand: by_hand::ByHand,
    #[command(flatten)]
    store: SearchFlags,
    #[command(flatten)]
    pub model: agent_cli::Flags,
}

impl Flags {
    pub async fn open(&self) -> Result<Arc<dyn Documents>> {
        let service = &self.model;
        let library = if service.is_built_in() && self.question.is_none() && !self.by_hand.given() {
            self.store.open_samples(service).await?
        } else {
            self.store.open_for(&self.by_hand.tools, service).await?
        };
        Ok(Arc::new(library))
    }

    pub fn question(&self) -> Result<String> {
        agent_cli_answers::question(&self.model, self.question.clone(), CITED_SCRIPT)
    }

    /// A run that has been saved once saves itself after each step.
    pub fn conversation(&self, agent: &Agent) -> Result<Run> {
        let Some(file) = &self.conversation else { return Ok(agent.start()) };
        let has_begun = file.metadata().is_ok_and(|it| it.len() > 0);
        let mut run = if has_begun { Run::load(file)? } else { agent.start() };
        run.save(file)?;
        Ok(run)
    }
}
