//! Finds the numbers in a text, and spells each one way: `1,000`, `1000` and `thousand` are alike.

use std::sync::LazyLock;

use regex::Regex;

use crate::words;

const SMALL: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const LARGE: [(&str, u64); 5] = [
    ("dozen", 12),
    ("hundred", 100),
    ("thousand", 1_000),
    ("million", 1_000_000),
    ("billion", 1_000_000_000),
];

static DIGITS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d+(?:\.\d+)*").expect("the pattern is valid"));

/// The numbers in plain text, without their signs. The 10 of `M10` is one.
pub(crate) fn all_in(text: &str) -> Vec<String> {
    let mut numbers = Vec::new();
    for word in words::split(text) {
        numbers.extend(DIGITS.find_iter(&word).map(|digits| digits.as_str().to_owned()));
        numbers.extend(spelt_in(&word).map(|number| number.to_string()));
    }
    numbers
}

/// 25 for `twenty-five`, and 3 for `three-member`.
fn spelt_in(word: &str) -> impl Iterator<Item = u64> {
    let mut parts = word.split('-').filter_map(value).peekable();
    let numbers = std::iter::from_fn(move || {
        let first = parts.next()?;
        let is_tens = (20..100).contains(&first);
        Some(first + parts.next_if(|&units| is_tens && units < 10).unwrap_or(0))
    });
    // "One" is far more often a pronoun than a count.
    numbers.filter(|&number| number != 1)
}

fn value(word: &str) -> Option<u64> {
    let mut all =
        SMALL.into_iter().zip(0..).chain(TENS.into_iter().zip((20..).step_by(10))).chain(LARGE);
    all.find(|(name, _)| *name == word).map(|(_, value)| value)
}
