//! Prints the grades, as a table or as JSON.
//!
//! Both come out a case at a time, which is how a run finds that nobody is reading any more.

use agent_eval::{Case, Report, Row};
use lesson::{heading, say};
use serde_json::json;

pub struct Scoreboard<'a> {
    graders: Vec<&'a str>,
    id_width: usize,
    as_json: bool,
}

impl<'a> Scoreboard<'a> {
    pub fn new(cases: &[Case], graders: impl Iterator<Item = &'a str>, as_json: bool) -> Self {
        let id_width =
            cases.iter().map(|case| case.id.chars().count()).fold("case".len(), usize::max);
        Self { graders: graders.collect(), id_width, as_json }
    }

    /// Prints the case that was run last, if any of its runs finished.
    pub fn print_case(&self, report: &Report, case: &Case) {
        let Some(row) = report.rows.last().filter(|row| row.case.id == case.id) else { return };
        let (is_first, passed, runs) = (report.rows.len() == 1, row.passed(), row.runs.len());
        if self.as_json {
            let json =
                json!({"id": case.id, "passed": passed, "runs": runs, "failures": row.failures()});
            return say!("{} {json}", if is_first { "{\"cases\": [\n " } else { "," });
        }
        if is_first {
            let scripted = "Scripted runs: this shows the graders, and measures no model";
            heading(if report.scripted { scripted } else { "The agent" });
            self.print_row("case", str::to_owned, "passed");
        }
        self.print_row(&case.id, |grader| cell(row, grader), &format!("{passed}/{runs}"));
    }

    pub fn print_totals(&self, report: &Report, not_run: usize) {
        let (scripted, passed, runs) = (report.scripted, report.passed(), report.runs());
        if runs > 0 && self.as_json {
            say!(
                r#"], "scripted": {scripted}, "passed": {passed}, "runs": {runs}, "not_run": {not_run}}}"#
            );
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
