//! [`Cost`]: what a lesson's live commands take, and the sentence that says so.

use std::fmt;

use testkit::Tally;

const START: &str = "The --live commands here take about ";

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub requests: u64,
    pub tokens: u64,
}

impl From<Tally> for Cost {
    fn from(tally: Tally) -> Self {
        Self { requests: tally.requests, tokens: tally.tokens.next_multiple_of(100) }
    }
}

impl Cost {
    /// Reads the sentence that `Display` writes.
    pub fn stated_in(text: &str) -> Option<Self> {
        let words = text.split_once(START)?.1.split(' ');
        let mut numbers = words.filter_map(|word| word.replace(',', "").parse().ok());
        Some(Self { requests: numbers.next()?, tokens: numbers.next()? })
    }

    pub fn max(self, other: Self) -> Self {
        Self { requests: self.requests.max(other.requests), tokens: self.tokens.max(other.tokens) }
    }

    pub fn is_near(self, other: Self) -> bool {
        self.requests == other.requests && self.tokens.abs_diff(other.tokens) <= other.tokens / 20
    }

    pub fn row(self, name: &str) -> String {
        format!("{name:>6}  {:>8}  {:>7}", self.requests, with_comma(self.tokens))
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{START}{} requests and {} tokens.", self.requests, with_comma(self.tokens))
    }
}

fn with_comma(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{thousands},{:03}", number % 1000),
    }
}
