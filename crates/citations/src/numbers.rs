//! Finds the numbers in a text, and spells each one way: `1,000`, `1000` and `thousand` are alike.

use std::sync::LazyLock;

use regex::Regex;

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

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xm)
          ^ [\ \t]* (?<list_marker> \d+ ) [.)] \s
        | (?<digits> \d+ (?: ,\d{3}\b )* (?: \.\d+ )* )
        | (?<word> \p{L}+ty-\p{L}+ | \p{L}+ )
    ";
    Regex::new(pattern).expect("the pattern is valid")
});

pub(crate) fn all_in(text: &str) -> Vec<String> {
    let (text, mut list_length) = (text.to_lowercase(), 0);
    let number = |token: regex::Captures| {
        if let Some(marker) = token.name("list_marker") {
            // The 1, 2, 3 of a numbered list claim nothing. A line that starts with "64." does.
            let item =
                marker.as_str().parse().ok().filter(|&item| item == 1 || item == list_length + 1);
            list_length = item.unwrap_or(list_length);
            return item.is_none().then(|| marker.as_str().to_owned());
        }
        match token.name("word").map(|word| word.as_str()) {
            // Far more often a pronoun than a count.
            Some("one") => None,
            Some(words) => {
                words.split('-').filter_map(value).reduce(|a, b| a + b).map(|n| n.to_string())
            }
            None => Some(token[0].replace(',', "")),
        }
    };
    TOKEN.captures_iter(&text).filter_map(number).collect()
}

fn value(word: &str) -> Option<u64> {
    let mut all =
        SMALL.into_iter().zip(0..).chain(TENS.into_iter().zip((20..).step_by(10))).chain(LARGE);
    all.find(|(name, _)| *name == word).map(|(_, value)| value)
}
