//! Splits text into the words that keyword search uses.

use std::collections::{HashMap, HashSet};

use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;

/// Stop words: words so common that they say nothing about a query's subject.
const COMMON: &str = "a about an and are as at be but by can could did do does for from had has \
    have how i if in into is it its me my of on or s should so than that the their them then there \
    these they this to was we were what when where which who why will with would you your";

/// A word that a query repeats weighs more, but a store's time grows with the square of the repeats.
const MAX_REPEATS: usize = 4;

/// A query's words, in lower case.
pub(crate) fn of_query(query: &str) -> Vec<String> {
    let words = split(query).map(str::to_owned).chain(hidden_in(query));
    let mut words: Vec<String> = words.map(|word| word.to_lowercase()).collect();
    let mut counts: HashMap<String, usize> = HashMap::new();
    words.retain(|word| {
        let count = counts.entry(word.clone()).or_default();
        *count += 1;
        *count <= MAX_REPEATS
    });
    words
}

/// Returns a test for whether a text has more than half of the meaningful words of `query`.
pub(crate) fn has_most_of(query: &str) -> impl Fn(&str) -> bool {
    let words = of_query(&Normalizer::new_nfkc().normalize(query));
    let mut words: HashSet<String> = words.into_iter().collect();
    words.retain(|word| COMMON.split(' ').all(|common| common != word));
    move |text| {
        let text = Normalizer::new_nfkc().normalize(text).to_lowercase();
        2 * words.iter().filter(|&word| text.contains(word)).count() > words.len()
    }
}

/// The words of `text` that a store, which splits at spaces and punctuation, would not see:
/// `nginx` in `ｎｇｉｎｘ` or `重启nginx后`, and each pair of Chinese, Japanese or Korean letters.
pub(crate) fn hidden_in(text: &str) -> Vec<String> {
    let mut hidden = Vec::new();
    for word in split(text).filter(|word| !word.is_ascii()) {
        let plain: Vec<char> = Normalizer::new_nfkc().normalize(word).chars().collect();
        for run in plain.chunk_by(|&a, &b| is_unspaced(a) == is_unspaced(b)) {
            if is_unspaced(run[0]) {
                hidden.extend(run.windows(run.len().min(2)).map(String::from_iter));
            } else {
                let run = String::from_iter(run);
                hidden.extend(split(&run).filter(|&part| part != word).map(str::to_owned));
            }
        }
    }
    hidden
}

/// Quotes, brackets and minus signs are operators to the stores, so only words go in.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let is_separator =
        |c: char| c.is_whitespace() || (c.is_ascii() && !c.is_alphanumeric() && c != '_');
    text.split(is_separator).filter(|word| word.chars().any(char::is_alphanumeric))
}

/// Kana, Han and Hangul.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' | '\u{20000}'..='\u{3ffff}')
}

#[test]
fn a_query_has_few_repeats_and_shows_its_hidden_words() {
    assert_eq!(of_query(&"Wax wax ".repeat(1_000)), ["wax"; MAX_REPEATS]);
    assert_eq!(of_query("＂ａ－ｂ＂"), ["＂ａ－ｂ＂", "a", "b"]);
    assert_eq!(hidden_in("昨晚重启nginx后。 Café"), ["昨晚", "晚重", "重启", "nginx", "后"]);
}
