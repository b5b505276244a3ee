//! The command line: which agent to test, on which cases, and what counts as good enough.

use std::path::PathBuf;

use agent_citations::Recipe;
use agent_cli::{Flags, ToolFlags, note, usage};
use agent_cli_documents::SearchFlags;
use agent_eval::Case;
use agent_library::Library;
use agent_tools::{nearest, read_text};
use anyhow::{Result, ensure};
use serde_json::Value;

const MAX_INSTRUCTIONS_BYTES: u64 = 1 << 20;

/// Grade lesson 5's agent on a set of cases. With no arguments, runs the demonstration.
#[derive(clap::Parser)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Only the case with this question or id
    pub question: Option<String>,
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
    pub min_pass: f64,
    #[command(flatten)]
    store: SearchFlags,
    #[command(flatten)]
    pub tools: ToolFlags,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the cases that changed between two reports from --save, and whether to trust it
    Compare { before: PathBuf, after: PathBuf },
    #[command(flatten)]
    Score(scoring::Command),
}

impl Args {
    /// The one case that was named, or else all. The demonstration has those that its script asks.
    pub fn cases(&self) -> Result<Vec<Case>> {
        let file = self.cases.as_ref();
        let mut cases = file.map_or_else(|| Case::parse_all(fixtures::CASES), Case::load_all)?;
        if let Some(name) = &self.question {
            let nearest = nearest(name, cases.iter().map(|case| &*case.id));
            cases.retain(|case| case.id == *name || case.question == *name);
            let missing =
                format!("no case has that id or question. The nearest ids are {nearest}.");
            if cases.is_empty() {
                return Err(usage(missing));
            }
        } else if self.is_demonstration() {
            cases.retain(|case| fixtures::TEST_SET_SCRIPT.contains(&case.question));
        }
        Ok(cases)
    }

    /// The settings of the agent under test.
    pub fn recipe(&self) -> Result<Recipe> {
        let mut recipe =
            if self.plain { Recipe::plain() } else { agent_cli_answers::recipe(&self.flags)? };
        let Some(path) = &self.instructions else { return Ok(recipe) };
        recipe.instructions = read_text(path, MAX_INSTRUCTIONS_BYTES)?.trim().into();
        let file = path.display();
        ensure!(!recipe.instructions.is_empty(), "{file} is empty. Write the instructions in it.");
        if self.flags.is_scripted()? {
            note!("A script does not read the instructions, so they change nothing here.");
        }
        Ok(recipe)
    }

    pub async fn library(&self) -> Result<Library> {
        match self.is_demonstration() {
            true => self.store.open_samples(&self.flags).await,
            false => self.store.open_for(&self.tools, &self.flags).await,
        }
    }

    /// The script has one run of each case, so it is repeated for `--runs`.
    pub fn script(&self) -> Result<String> {
        if self.flags.is_built_in() && self.runs > 1 {
            note!("A script says the same every time, so --runs shows no variance without --live.");
        }
        let mut script: Value = fixtures::TEST_SET_SCRIPT.parse()?;
        let once = script["exchanges"].as_array().cloned().unwrap_or_default();
        script["exchanges"] = (0..self.runs).flat_map(|_| once.clone()).collect();
        Ok(script.to_string())
    }

    fn is_demonstration(&self) -> bool {
        self.flags.is_built_in() && self.cases.is_none() && !self.tools.given()
    }
}

/// Reads `--min-pass`. A number over 1 can only be a percentage.
fn share(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse::<f64>().ok();
    let share = number.map(|n| if text.ends_with('%') || n > 1.0 { n / 100.0 } else { n });
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("write a share such as 0.8 or 80%")
}
