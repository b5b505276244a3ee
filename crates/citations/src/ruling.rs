//! What a judge decides.

use std::fmt;

use serde_json::json;

use crate::{Fit, Verdict};

/// What a judge decides. It names the deciding sentence by its index, and so cannot invent one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ruling {
    /// The sentences support all of the claim, and this one most.
    Supported(usize),
    /// This sentence says otherwise.
    Contradicted(usize),
    /// They do not say, or they support only a part of it.
    NotFound,
}

/// What a judge decides of a whole answer. It prints as a chat judge would write it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rulings {
    /// For each part, its verdict and the indexes of the sentences that decide it.
    pub parts: Vec<(Verdict, Vec<usize>)>,
    /// Whether it answers the question.
    pub fit: Fit,
}

impl fmt::Display for Rulings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((verdict, by), number) in self.parts.iter().zip(1..) {
            let by: String = by.iter().map(|at| format!(" S{}", at + 1)).collect();
            writeln!(f, "{number}: {}{by}", json!(verdict).as_str().unwrap_or_default())?;
        }
        write!(f, "fit: {}", json!(self.fit).as_str().unwrap_or_default())
    }
}
