//! The commands that score one part of an agent alone: its search, its judge or its model.
//!
//! `agent-eval` reads the test sets and does the scoring. This crate has the flags and the printing,
//! and lesson 6 offers its commands.

mod calls;
mod claims;
mod retrieval;

pub use retrieval::note_missing_pages;

/// A part of an agent to score.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Measure vector, keyword and hybrid search. Needs no key
    Retrieval(Box<retrieval::Args>),
    /// Score the judge of --local or --live on labelled claims
    Claims(Box<claims::Args>),
    /// Score a model's tool calls on the Berkeley Function Calling Leaderboard
    Calls(Box<calls::Args>),
}

impl Command {
    /// Scores it, and prints the scores.
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Retrieval(args) => retrieval::run(*args).await,
            Self::Claims(args) => claims::run(*args).await,
            Self::Calls(args) => calls::run(*args).await,
        }
    }
}
