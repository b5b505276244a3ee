//! The grades of a test set.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::{Deserialize, Serialize};

use crate::Case;

/// The grades of every run so far. It prints as the reasons for the failures, and the totals.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether a script stood in for the model, so that the grades measure no model.
    pub scripted: bool,
    /// One for each case, in the order first run.
    pub rows: Vec<Row>,
}

/// A case, and each of its runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// The case as it was then, so that a later edit cannot pass for progress.
    pub case: Case,
    /// Its runs.
    pub runs: Vec<Graded>,
}

/// One run, graded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Graded {
    /// What the agent answered, if it did.
    pub answer: Option<String>,
    /// The reason of each grader that failed it, by the grader's name.
    pub failures: BTreeMap<String, String>,
}

impl Report {
    /// Adds one run of `case`. Add more of the same case to measure its variance.
    pub fn add(&mut self, case: &Case, run: Graded) {
        match self.rows.iter_mut().rfind(|row| row.case.id == case.id) {
            Some(row) => row.runs.push(run),
            None => self.rows.push(Row { case: case.clone(), runs: vec![run] }),
        }
    }

    /// How many runs passed every grader.
    pub fn passed(&self) -> usize {
        self.rows.iter().map(Row::passed).sum()
    }

    /// How many runs there were.
    pub fn runs(&self) -> usize {
        self.rows.iter().map(|row| row.runs.len()).sum()
    }

    /// The share of the runs that passed, from 0 to 1. With no runs it is 0.
    pub fn share(&self) -> f64 {
        self.passed() as f64 / self.runs().max(1) as f64
    }
}

impl Row {
    /// How many of its runs passed every grader.
    pub fn passed(&self) -> usize {
        self.runs.iter().filter(|run| run.failures.is_empty()).count()
    }

    /// Each different failure, as `grader: reason`.
    pub fn failures(&self) -> BTreeSet<String> {
        let failures = self.runs.iter().flat_map(|run| &run.failures);
        failures.map(|(grader, reason)| format!("{grader}: {reason}")).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in &self.rows {
            for failure in row.failures() {
                writeln!(f, "{}: {failure}", row.case.id)?;
            }
        }
        let (passed, runs, cases) = (self.passed(), self.runs(), self.rows.len());
        write!(f, "Passed: {passed} of {runs} runs ({:.0}%)", self.share() * 100.0)?;
        if runs > cases {
            let varied = self.rows.iter().filter(|row| (1..row.runs.len()).contains(&row.passed()));
            write!(f, "\nCases that both passed and failed: {} of {cases}", varied.count())?;
        }
        Ok(())
    }
}
