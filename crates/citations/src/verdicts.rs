//! Reads a chat judge's reply. Only a whole, clear verdict counts.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use serde_json::{from_value, json};

use crate::{Fit, Rulings, Verdict, pattern};

/// `2: supported S4 S7` or `fit: full`, in lower case. Reasons may come first, and end with `=>`.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\W*(?:part )?(\d+|fit)\b(?:.*(?:=>|→))?\W+(not.found|no.claim|[a-z]+)((?:\W+(?:and |by )?s?\d+)*)\W*(.*)$",
    )
});

/// The verdicts that are known so far.
pub(crate) struct Verdicts {
    parts: Vec<Option<(Verdict, Vec<usize>)>>,
    fit: Option<Fit>,
}

impl Verdicts {
    pub fn new(parts: usize, has_question: bool) -> Self {
        Self { parts: vec![None; parts], fit: (!has_question).then_some(Fit::Unknown) }
    }

    /// Adds the clear verdicts of one reply, by a judge that was `shown` these sentences.
    pub fn read(&mut self, reply: &str, shown: &BTreeSet<usize>) {
        let reply = reply.to_lowercase().replace(['*', '`'], "");
        let lines = reply.lines().filter(|line| line.contains(char::is_alphanumeric));
        // What comes before the verdicts is thinking. What comes after one may take it back.
        let lines = lines.map(|line| LINE.captures(line.trim())).skip_while(Option::is_none);
        let lines: Vec<_> = lines.map(|line| Some(line?.extract::<4>().1)).collect();
        let has_afterthought = lines.contains(&None);
        let only_line = |name: &str| {
            let mut named = lines.iter().flatten().filter(|line| line[0] == name);
            named.next().filter(|first| named.all(|other| other == *first))
        };
        let word = |word: &str| json!(word.replace([' ', '-'], "_"));

        self.fit = self.fit.or_else(|| from_value(word(only_line("fit")?[1])).ok());
        for (part, number) in self.parts.iter_mut().zip(1..).filter(|(part, _)| part.is_none()) {
            let Some([_, verdict, numbers, rest]) = only_line(&number.to_string()) else {
                continue;
            };
            let numbers = numbers.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
            let by = numbers.map(|it| it.parse::<usize>().ok()?.checked_sub(1));
            let by: Option<Vec<_>> = by.map(|at| at.filter(|at| shown.contains(at))).collect();
            let is_clear = rest.is_empty() && !has_afterthought;
            *part = match (from_value(word(verdict)), by.filter(|by| !by.is_empty())) {
                (Ok(Verdict::Supported), Some(by)) if is_clear => Some((Verdict::Supported, by)),
                (Ok(Verdict::NoClaim), _) if is_clear => Some((Verdict::NoClaim, Vec::new())),
                (Ok(Verdict::Contradicted), Some(by)) => Some((Verdict::Contradicted, by)),
                (Ok(Verdict::Contradicted | Verdict::NotFound), _) => {
                    Some((Verdict::NotFound, Vec::new()))
                }
                _ => None,
            };
        }
    }

    /// The lines that are still needed, as in `2, 5, fit`.
    pub fn missing(&self) -> String {
        let parts = self.parts.iter().zip(1..).filter(|(part, _)| part.is_none());
        let names = parts.map(|(_, number): (_, usize)| number.to_string());
        names.chain(self.fit.is_none().then(|| "fit".into())).collect::<Vec<_>>().join(", ")
    }

    pub fn whole(&self) -> Option<Rulings> {
        Some(Rulings { parts: self.parts.iter().cloned().collect::<Option<_>>()?, fit: self.fit? })
    }
}
