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
    /// What the user saw, if the agent's answers are checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
}

/// How a run with a checked answer ended. A pass rate hides how much these differ for a user.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The answer was shown as checked, and it has what the case asks for.
    Right,
    /// The agent claimed nothing. Most often it said that the documents hold no answer.
    Abstained,
    /// The user was told that there is no answer to rely on.
    Flagged,
    /// The answer was shown as checked, and it is not what the case asks for. This is the worst.
    WrongButChecked,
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

    /// How many runs ended in this way.
    pub fn ended(&self, ending: Ending) -> usize {
        self.rows.iter().flat_map(|row| &row.runs).filter(|run| run.ending == Some(ending)).count()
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
        // The worst kind of failure is named, and not counted, so that there is one count to read.
        let misled =
            |row: &&Row| row.runs.iter().any(|it| it.ending == Some(Ending::WrongButChecked));
        let ids: Vec<&str> = self.rows.iter().filter(misled).map(|row| &*row.case.id).collect();
        if !ids.is_empty() {
            writeln!(f, "Wrong, but shown to the user as checked: {}", ids.join(", "))?;
        }
        write!(f, "Passed: {passed} of {runs} runs ({:.0}%)", self.share() * 100.0)?;
        if runs > cases {
            let varied = self.rows.iter().filter(|row| (1..row.runs.len()).contains(&row.passed()));
            write!(f, "\nCases that both passed and failed: {} of {cases}", varied.count())?;
        }
        Ok(())
    }
}
