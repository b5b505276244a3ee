//! The commands that do not grade lesson 5's agent.

use std::path::{Path, PathBuf};

use agent_cli::{note, say};
use agent_eval::ReportFile;
use anyhow::Result;

use crate::{calls, claims, retrieval};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Measure vector, keyword and hybrid search. Needs no key
    Retrieval(Box<retrieval::Args>),
    /// Score the judge of --local or --live on labelled claims
    Claims(Box<claims::Args>),
    /// Score a model's tool calls on the Berkeley Function Calling Leaderboard
    Calls(Box<calls::Args>),
    /// Show the cases that changed between two reports from --save, and whether to trust it
    Compare { before: PathBuf, after: PathBuf },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Retrieval(args) => retrieval::run(*args).await,
            Self::Claims(args) => claims::run(*args).await,
            Self::Calls(args) => calls::run(*args).await,
            Self::Compare { before, after } => compare(&before, &after),
        }
    }
}

fn compare(before: &Path, after: &Path) -> Result<()> {
    let (before, after) = (ReportFile::load(before)?, ReportFile::load(after)?);
    if before.scripted || after.scripted {
        note!("A report of scripted runs measures no model.");
    }
    say!("Before: {} of {} runs passed", before.passed(), before.runs());
    say!("After: {} of {} runs passed\n", after.passed(), after.runs());
    say!("{}", agent_eval::compare(&before, &after));
    Ok(())
}
