//! Prints the grades, as a table or as JSON.
//!
//! Both come out a case at a time, which is how a run finds that nobody is reading any more.

use agent_cli::{heading, say};
use agent_eval::{Case, Ending, Graded, Graders, Report, ReportFile, Row};
use anyhow::Result;
use serde_json::json;

use crate::flags::Flags;

pub struct Scoreboard {
    pub report: Report,
    file: Option<ReportFile>,
    cases: usize,
    runs_each: usize,
    graders: Vec<String>,
    id_width: usize,
    as_json: bool,
}

impl Scoreboard {
    pub fn new(flags: &Flags, cases: &[Case]) -> Result<Self> {
        let mut report = Report::default();
        report.scripted = flags.model.is_scripted()?;
        let mut graders: Vec<String> = Graders::cited().names().map(String::from).collect();
        if cases.iter().any(|case| !case.means.is_empty()) {
            graders.push("means".into());
        }
        let id_widths = cases.iter().map(|case| case.id.chars().count());
        Ok(Self {
            report,
            file: flags.save.as_ref().map(ReportFile::new).transpose()?,
            cases: cases.len(),
            runs_each: flags.runs.into(),
            graders,
            id_width: id_widths.fold("case".len(), usize::max),
            as_json: flags.model.json,
        })
    }

    /// Adds one run and saves the report. A case is printed after its last run.
    pub fn add(&mut self, case: &Case, run: Graded) -> Result<()> {
        self.report.add(case, run);
        if let Some(file) = &mut self.file {
            file.save(&self.report)?;
        }
        if self.report.runs().is_multiple_of(self.runs_each) {
            self.print_last_case();
        }
        Ok(())
    }

    pub fn not_run(&self) -> usize {
        self.cases * self.runs_each - self.report.runs()
    }

    fn print_last_case(&self) {
        let report = &self.report;
        let Some(row @ Row { case, .. }) = report.rows.last() else { return };
        let (is_first, passed, runs) = (report.rows.len() == 1, row.passed(), row.runs.len());
        if self.as_json {
            let failures = row.failures();
            let endings: Vec<_> = row.runs.iter().map(|run| run.ending).collect();
            let json = json!({
                "id": case.id, "passed": passed, "runs": runs, "failures": failures, "endings": endings,
            });
            return say!("{} {json}", if is_first { "{\"cases\": [\n " } else { "," });
        }
        if is_first {
            let scripted = "Scripted runs: this shows the graders, and measures no model";
            heading(if report.scripted { scripted } else { "The agent" });
            self.print_row("case", str::to_owned, "passed");
        }
        self.print_row(&case.id, |grader| cell(row, grader), &format!("{passed}/{runs}"));
    }

    pub fn print_totals(&self) {
        let (report, runs, not_run) = (&self.report, self.report.runs(), self.not_run());
        if !runs.is_multiple_of(self.runs_each) {
            self.print_last_case();
        }
        if runs > 0 && self.as_json {
            let totals = json!({
                "scripted": report.scripted, "passed": report.passed(), "runs": runs, "not_run": not_run,
                "right": report.ended(Ending::Right), "abstained": report.ended(Ending::Abstained),
                "flagged": report.ended(Ending::Flagged),
                "wrong_but_checked": report.ended(Ending::WrongButChecked),
            });
            // These fields close the object that the first case opened.
            say!("], {}", totals.to_string().trim_start_matches('{'));
        } else if runs > 0 {
            say!("\n{report}");
            if not_run > 0 {
                say!("Not run: {not_run} of {} runs", runs + not_run);
            }
        }
    }

    fn print_row(&self, id: &str, cell: impl Fn(&str) -> String, passed: &str) {
        let cells: String =
            self.graders.iter().map(|grader| format!("{:10}", cell(grader))).collect();
        say!("{id:0$}  {cells}{passed}", self.id_width);
    }
}

fn cell(row: &Row, grader: &str) -> String {
    match row.runs.iter().filter(|run| !run.failures.contains_key(grader)).count() {
        0 => "FAIL".into(),
        all if all == row.runs.len() => "ok".into(),
        some => format!("{some}/{}", row.runs.len()),
    }
}
