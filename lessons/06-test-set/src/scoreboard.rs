//! The table of grades.

use lesson::{heading, say};
use serde_json::{Value, json};

use crate::{
    cases::Case,
    graders::{GRADERS, Grade},
};

/// One run's grades, in the order of `GRADERS`.
type Grades = [Grade; GRADERS.len()];

pub struct Scoreboard {
    rows: Vec<(String, Vec<Grades>)>,
    id_width: usize,
    is_scripted: bool,
    as_json: bool,
}

impl Scoreboard {
    pub fn new(cases: &[&Case], is_scripted: bool, as_json: bool) -> Self {
        let id_width =
            cases.iter().map(|case| case.id.chars().count()).fold("case".len(), usize::max);
        Self { rows: Vec::new(), id_width, is_scripted, as_json }
    }

    pub fn add(&mut self, case: &Case, runs: Vec<Grades>) {
        if self.rows.is_empty() && !self.as_json {
            let scripted = "Scripted runs: this shows the graders, and measures no model";
            heading(if self.is_scripted { scripted } else { "The agent" });
            self.print_row("case", GRADERS.map(|(name, _)| name.into()), "passed");
        }
        let cells = std::array::from_fn(|grader| {
            match runs.iter().filter(|run| run[grader].is_ok()).count() {
                0 => "FAIL".into(),
                all if all == runs.len() => "ok".into(),
                some => format!("{some}/{}", runs.len()),
            }
        });
        self.print_row(&case.id, cells, &format!("{}/{}", passes(&runs), runs.len()));
        self.rows.push((case.id.clone(), runs));
    }

    /// Prints the reasons and the totals, and returns the share of runs that passed.
    pub fn finish(self) -> f64 {
        let passed: usize = self.rows.iter().map(|(_, runs)| passes(runs)).sum();
        let total: usize = self.rows.iter().map(|(_, runs)| runs.len()).sum();
        let share = passed as f64 / total as f64;
        if self.as_json {
            let case = |(id, runs): &(String, Vec<Grades>)| {
                let (passed, failures) = (passes(runs), failures(runs));
                json!({"id": id, "passed": passed, "runs": runs.len(), "failures": failures})
            };
            let cases: Value = self.rows.iter().map(case).collect();
            let (scripted, runs) = (self.is_scripted, total);
            let report =
                json!({"scripted": scripted, "passed": passed, "runs": runs, "cases": cases});
            say!("{report:#}");
            return share;
        }
        say!();
        for (id, runs) in &self.rows {
            failures(runs).iter().for_each(|failure| say!("{id}: {failure}"));
        }
        say!("Passed: {passed} of {total} runs ({:.0}%)", share * 100.0);
        if total > self.rows.len() {
            let varied =
                self.rows.iter().filter(|(_, runs)| (1..runs.len()).contains(&passes(runs)));
            say!("Cases that both passed and failed: {} of {}", varied.count(), self.rows.len());
        }
        share
    }

    fn print_row(&self, id: &str, cells: [String; GRADERS.len()], passed: &str) {
        if !self.as_json {
            say!(
                "{id:0$}  {1}{passed}",
                self.id_width,
                cells.map(|cell| format!("{cell:10}")).concat()
            );
        }
    }
}

/// A run passes only if every grader passes it.
fn passes(runs: &[Grades]) -> usize {
    runs.iter().filter(|grades| grades.iter().all(Result::is_ok)).count()
}

fn failures(runs: &[Grades]) -> Vec<String> {
    let graded = runs.iter().flat_map(|grades| GRADERS.iter().zip(grades));
    let failed =
        graded.filter_map(|((name, _), grade)| Some(format!("{name}: {}", grade.as_ref().err()?)));
    std::collections::BTreeSet::from_iter(failed).into_iter().collect()
}

/// Reads `--min-pass`. A number over 1 can only be a percentage.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse::<f64>().ok();
    let share = number.map(|n| if text.ends_with('%') || n > 1.0 { n / 100.0 } else { n });
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("write a share such as 0.8 or 80%")
}
