//! The command line: which agent to test, on which cases, and what counts as good enough.

use std::{path::PathBuf, sync::Arc};

use agent_citations::Recipe;
use agent_cli::{ToolFlags, note, output_is_closed, say};
use agent_cli_documents::SearchFlags;
use agent_eval::Case;
use agent_library::Library;
use anyhow::{Result, ensure};
use serde_json::Value;

use crate::{cases, commands::Command, retrieval, scoreboard::Scoreboard};

const MAX_INSTRUCTIONS_BYTES: u64 = 1 << 20;

/// Grade lesson 5's agent on a set of cases. With no arguments, runs the demonstration.
#[derive(clap::Parser)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Flags {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Only the case with this question or id
    question: Option<String>,
    /// Your own cases, in the form of fixtures/cases.json
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Instructions for the agent, in place of lesson 5's
    #[arg(long, value_name = "FILE", conflicts_with = "replay")]
    instructions: Option<PathBuf>,
    /// Use the plain agent, without the settings that lesson 11 explains
    #[arg(long)]
    plain: bool,
    /// Save the grades to a new file, for `compare`
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// How many times to run each case
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=100))]
    pub runs: u8,
    /// Exit with 1 if less than this share of the runs pass, as 0.8 or 80%
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = share)]
    min_pass: f64,
    #[command(flatten)]
    store: SearchFlags,
    #[command(flatten)]
    pub tools: ToolFlags,
    #[command(flatten)]
    pub model: agent_cli::Flags,
}

impl Flags {
    pub async fn open(&self) -> Result<(Arc<Library>, Recipe)> {
        let library = match self.is_demonstration() {
            true => self.store.open_samples(&self.model).await?,
            false => self.store.open_for(&self.tools, &self.model).await?,
        };
        Ok((Arc::new(library), self.recipe()?))
    }

    pub async fn chosen_cases(&self, library: &Library) -> Result<Vec<Case>> {
        let all = cases::load(self.cases.as_deref())?;
        let chosen = cases::choose(&all, self.question.as_deref(), self.is_demonstration())?;
        cases::note_missing_pages(&chosen, library).await?;
        Ok(chosen)
    }

    /// Ends the demonstration with its second table, and holds the report to `--min-pass`.
    pub async fn finish(&self, library: &Library, board: &Scoreboard) -> Result<()> {
        let (is_whole, wants_all) = (board.not_run() == 0, self.question.is_none());
        if is_whole && wants_all {
            self.model.finish()?;
        }
        if self.is_demonstration() && wants_all && !self.model.json && !output_is_closed() {
            say!();
            retrieval::of_cases(library, &cases::load(None)?).await?;
        }
        ensure!(
            self.min_pass == 0.0 || is_whole,
            "the output was closed before the last case, so --min-pass is not met. Read all of it."
        );
        ensure!(
            board.report.share() >= self.min_pass,
            "fewer runs passed than --min-pass asks. See a failure with --trace and its id."
        );
        Ok(())
    }

    fn is_demonstration(&self) -> bool {
        self.model.is_built_in() && self.cases.is_none() && !self.tools.given()
    }

    /// The script has one run of each case, so it is repeated for `--runs`.
    pub fn script(&self) -> Result<String> {
        if self.model.is_built_in() && self.runs > 1 {
            note!("A script says the same every time, so --runs shows no variance without --live.");
        }
        let mut script: Value = fixtures::TEST_SET_SCRIPT.parse()?;
        let once = script["exchanges"].as_array().cloned().unwrap_or_default();
        script["exchanges"] = (0..self.runs).flat_map(|_| once.clone()).collect();
        Ok(script.to_string())
    }

    /// The agent to test.
    fn recipe(&self) -> Result<Recipe> {
        let mut recipe =
            if self.plain { Recipe::plain() } else { agent_cli_answers::recipe(&self.model)? };
        let Some(path) = &self.instructions else { return Ok(recipe) };
        let text = agent_tools::read_text(path, MAX_INSTRUCTIONS_BYTES)?;
        ensure!(
            !text.trim().is_empty(),
            "{} is empty. Write the instructions in it.",
            path.display()
        );
        if self.model.is_scripted()? {
            note!("A script does not read the instructions, so they change nothing here.");
        }
        recipe.instructions = text.trim().into();
        Ok(recipe)
    }
}

/// Reads `--min-pass`. A number over 1 can only be a percentage.
fn share(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse::<f64>().ok();
    let share = number.map(|n| if text.ends_with('%') || n > 1.0 { n / 100.0 } else { n });
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("write a share such as 0.8 or 80%")
}
