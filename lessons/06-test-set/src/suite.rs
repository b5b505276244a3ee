//! Runs the cases through lesson 5's agent.

use std::path::PathBuf;

use agent_citations::{Evidence, Recipe};
use agent_eval::{Case, Graders, Report, ReportFile};
use agent_tools::http::{Http, Tape};
use anyhow::{Result, ensure};
use lesson::{ModelFlags, ServiceFlags, note, output_is_closed};

use crate::scoreboard::Scoreboard;

const MAX_INSTRUCTIONS_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Flags {
    /// Only the case with this question or id
    pub question: Option<String>,
    /// Your own cases, in the form of fixtures/cases.json
    #[arg(long, value_name = "FILE")]
    pub cases: Option<PathBuf>,
    /// Instructions for the agent, in place of lesson 5's
    #[arg(long, value_name = "FILE")]
    instructions: Option<PathBuf>,
    /// Use the agent as it was before lesson 11's mends
    #[arg(long)]
    plain: bool,
    /// Save the grades to a new file, for `compare`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// How many times to run each case
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=100))]
    runs: u8,
    /// Exit with 1 if less than this share of the runs pass, as 0.8 or 80%
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = share)]
    min_pass: f64,
}

impl Flags {
    /// Prints each case's row as it finishes, and then the totals, even if a service fails.
    pub async fn run(
        &self,
        flags: &ModelFlags,
        http: &Http,
        recipe: &Recipe,
        evidence: &Evidence,
        cases: &[Case],
    ) -> Result<Report> {
        let mut file = self.save.as_ref().map(ReportFile::new).transpose()?;
        let mut agent = flags.agent(http, &recipe.instructions, evidence.tools())?;
        let (graders, mut report) = (Graders::cited(), Report::default());
        report.scripted = flags.service.is_scripted()?;
        let scoreboard = Scoreboard::new(cases, graders.names(), flags.json);
        if flags.service.is_built_in() && self.runs > 1 {
            note!("A script says the same every time, so --runs shows no variance without --live.");
        }

        let mut graded = Ok(());
        for case in cases.iter().take_while(|_| !output_is_closed()) {
            graded = async {
                for run in 0..self.runs {
                    if flags.service.is_built_in() && run > 0 {
                        // The script has one run of each case, so a repeat needs a fresh copy.
                        let script = Http::replay(Tape::parse(fixtures::TEST_SET_SCRIPT)?);
                        agent = flags.agent(&script, &recipe.instructions, evidence.tools())?;
                    }
                    let checked = recipe.ask(&agent, evidence, &case.question).await?;
                    report.add(case, graders.grade(case, &checked));
                    file.as_mut().map(|file| file.save(&report)).transpose()?;
                }
                anyhow::Ok(())
            }
            .await;
            scoreboard.print_case(&report, case);
            if graded.is_err() {
                break;
            }
        }
        let not_run = self.not_run(&report, cases);
        scoreboard.print_totals(&report, not_run);
        graded?;
        if not_run == 0 && self.question.is_none() && self.runs == 1 {
            http.finish()?;
        }
        Ok(report)
    }

    /// Holds the report to `--min-pass`.
    pub fn gate(&self, report: &Report, cases: &[Case]) -> Result<()> {
        ensure!(
            self.min_pass == 0.0 || self.not_run(report, cases) == 0,
            "the output was closed before the last case, so --min-pass is not met. Read all of it."
        );
        ensure!(
            report.share() >= self.min_pass,
            "fewer runs passed than --min-pass asks. See a failure with --trace and its id."
        );
        Ok(())
    }

    fn not_run(&self, report: &Report, cases: &[Case]) -> usize {
        cases.len() * usize::from(self.runs) - report.runs()
    }

    /// The agent to test.
    pub fn recipe(&self, service: &ServiceFlags) -> Result<Recipe> {
        let mut recipe = if self.plain { Recipe::plain() } else { Recipe::default() };
        // As in lesson 5, only the small model is let off citing.
        recipe.finds_source &= service.is_local()?;
        let Some(path) = &self.instructions else { return Ok(recipe) };
        let text = agent_tools::read_text(path, MAX_INSTRUCTIONS_BYTES)?;
        ensure!(
            !text.trim().is_empty(),
            "{} is empty. Write the instructions in it.",
            path.display()
        );
        if service.is_scripted()? {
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
