//! A report as text that comes out a case at a time, since a real model takes minutes over a set.

use serde_json::json;

use crate::{Case, Ending, Report, Row};

/// Lays out a [`Report`] while it grows: a line for each case, and a column for each grader.
#[derive(Debug, Clone)]
pub struct Table {
    graders: Vec<String>,
    id_width: usize,
    runs: usize,
    is_json: bool,
    rows_given: usize,
}

impl Table {
    /// For the graders with these [names](crate::Graders::names), and `runs` runs of each case.
    pub fn new<'a>(graders: impl Iterator<Item = &'a str>, cases: &[Case], runs: usize) -> Self {
        let mut graders: Vec<String> = graders.map(String::from).collect();
        if cases.iter().any(|case| !case.means.is_empty()) {
            graders.push("means".into());
        }
        let id_width = cases.iter().map(|case| case.id.chars().count()).fold(4, usize::max);
        Self { graders, id_width, runs: runs * cases.len(), is_json: false, rows_given: 0 }
    }

    /// If `is_json`, the pieces of text make one JSON object instead.
    pub fn with_json(self, is_json: bool) -> Self {
        Self { is_json, ..self }
    }

    /// The lines of the cases that were added since the last call.
    pub fn new_rows(&mut self, report: &Report) -> String {
        let mut lines = Vec::new();
        for (index, row) in report.rows.iter().enumerate().skip(self.rows_given) {
            let (id, passed, runs) = (&row.case.id, row.passed(), row.runs.len());
            if self.is_json {
                let endings: Vec<_> = row.runs.iter().map(|run| run.ending).collect();
                let json = json!({
                    "id": id, "passed": passed, "runs": runs, "failures": row.failures(),
                    "endings": endings,
                });
                lines.push(format!("{} {json}", if index == 0 { "{\"cases\": [\n " } else { "," }));
                continue;
            }
            if index == 0 {
                lines.push(self.line("case", str::to_owned, "passed"));
            }
            lines.push(self.line(id, |grader| cell(row, grader), &format!("{passed}/{runs}")));
        }
        self.rows_given = report.rows.len();
        lines.join("\n")
    }

    /// Any cases that are left, and the totals. `None` if nothing was run.
    pub fn end(mut self, report: &Report) -> Option<String> {
        report.rows.first()?;
        let mut text = self.new_rows(report);
        if !text.is_empty() {
            text.push('\n');
        }
        let not_run = self.runs.saturating_sub(report.runs());
        if self.is_json {
            let totals = json!({
                "scripted": report.scripted, "passed": report.passed(), "runs": report.runs(),
                "not_run": not_run, "right": report.ended(Ending::Right),
                "abstained": report.ended(Ending::Abstained),
                "flagged": report.ended(Ending::Flagged),
                "wrong_but_checked": report.ended(Ending::WrongButChecked),
            });
            // These fields close the object that the first case opened.
            return Some(format!("{text}], {}", totals.to_string().trim_start_matches('{')));
        }
        text += &format!("\n{report}");
        if not_run > 0 {
            text += &format!("\nNot run: {not_run} of {} runs", self.runs);
        }
        Some(text)
    }

    fn line(&self, id: &str, cell: impl Fn(&str) -> String, passed: &str) -> String {
        let column = |name: &String| format!("{:1$}  ", cell(name), name.chars().count().max(8));
        let cells: String = self.graders.iter().map(column).collect();
        format!("{id:0$}  {cells}{passed}", self.id_width)
    }
}

fn cell(row: &Row, grader: &str) -> String {
    match row.runs.iter().filter(|run| !run.failures.contains_key(grader)).count() {
        0 => "FAIL".into(),
        all if all == row.runs.len() => "ok".into(),
        some => format!("{some}/{}", row.runs.len()),
    }
}
