//! Did a change help?

use std::{cmp::Ordering, collections::HashMap, fmt};

use crate::{Report, Row};

/// A difference is trusted if luck would give it less often than this.
const MAX_CHANCE: f64 = 0.05;

/// What differs between two reports. It prints as the cases that changed, and the conclusion.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Comparison {
    /// Cases that pass more often than before.
    pub better: Vec<Change>,
    /// Cases that pass less often.
    pub worse: Vec<Change>,
    /// How many pass as often as before.
    pub unchanged: usize,
    /// The ids of cases that were edited, or are in only one report. They count for nothing.
    pub left_out: Vec<String>,
}

/// One case in both reports.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Change {
    /// Its runs before.
    pub before: Row,
    /// Its runs after.
    pub after: Row,
}

/// What a comparison shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conclusion {
    /// More cases got better than luck explains.
    Better,
    /// More cases got worse than luck explains.
    Worse,
    /// The difference, if there is one, is too small to trust.
    Unclear,
}

/// Compares two reports, case by case.
pub fn compare(before: &Report, after: &Report) -> Comparison {
    let mut comparison = Comparison::default();
    let mut later: HashMap<_, _> = after.rows.iter().map(|row| (&row.case.id, row)).collect();
    for before in &before.rows {
        let Some(after) = later.remove(&before.case.id).filter(|row| row.case == before.case)
        else {
            comparison.left_out.push(before.case.id.clone());
            continue;
        };
        let change = || Change { before: before.clone(), after: after.clone() };
        // Shares are compared, since the two may have different numbers of runs.
        match (after.passed() * before.runs.len()).cmp(&(before.passed() * after.runs.len())) {
            Ordering::Greater => comparison.better.push(change()),
            Ordering::Less => comparison.worse.push(change()),
            Ordering::Equal => comparison.unchanged += 1,
        }
    }
    let added = after.rows.iter().map(|row| &row.case.id).filter(|id| later.contains_key(id));
    comparison.left_out.extend(added.cloned());
    comparison
}

impl Comparison {
    /// Whether the difference can be trusted, and which way it goes.
    pub fn conclusion(&self) -> Conclusion {
        if self.chance() >= MAX_CHANCE {
            Conclusion::Unclear
        } else if self.better.len() > self.worse.len() {
            Conclusion::Better
        } else {
            Conclusion::Worse
        }
    }

    /// How often a coin, tossed for each case that changed, would split them this unevenly.
    ///
    /// This is the two-sided sign test. It counts cases, since runs of one case are not independent.
    pub fn chance(&self) -> f64 {
        let tosses = (self.better.len() + self.worse.len()) as f64;
        // In logarithms, since 2 to the power of a thousand tosses overflows.
        let mut log_chance = -tosses * 2_f64.ln();
        let mut one_side = log_chance.exp();
        for heads in 1..=self.better.len().min(self.worse.len()) {
            log_chance += ((tosses - heads as f64 + 1.0) / heads as f64).ln();
            one_side += log_chance.exp();
        }
        (2.0 * one_side).min(1.0)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let score = |row: &Row| format!("{}/{}", row.passed(), row.runs.len());
        for (word, when, changes) in
            [("better", "was", &self.better), ("worse", "now", &self.worse)]
        {
            for Change { before, after } in changes {
                writeln!(f, "{word:6}  {}: {} -> {}", after.case.id, score(before), score(after))?;
                for failure in if word == "better" { before } else { after }.failures() {
                    writeln!(f, "        {when} {failure}")?;
                }
            }
        }
        if !self.left_out.is_empty() {
            writeln!(f, "Left out, as edited or in only one report: {}", self.left_out.join(", "))?;
        }
        let (better, worse, percent) = (self.better.len(), self.worse.len(), self.chance() * 100.0);
        writeln!(f, "Cases: {better} better, {worse} worse, {} unchanged", self.unchanged)?;
        let often = if percent < 1.0 { "under 1".into() } else { format!("{percent:.0}") };
        let luck = format!("luck alone gives a split this uneven {often}% of the time");
        match self.conclusion() {
            Conclusion::Better => write!(f, "Better: {luck}."),
            Conclusion::Worse => write!(f, "Worse: {luck}."),
            _ if better + worse + self.unchanged == 0 => write!(f, "The reports share no case."),
            _ if better + worse == 0 => write!(f, "No case changed."),
            _ => write!(f, "The difference is too small to trust: {luck}. Add cases."),
        }
    }
}
