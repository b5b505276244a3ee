//! Finds the page that an answer was taken from, for a model that names none.

use std::collections::HashSet;

use agent_tools::Passage;

use crate::{markdown, words};

/// Shorter words, such as "the" and "is", are on every page.
const MIN_LETTERS: usize = 4;
/// Words that start alike count as one, as "stores" and "stored" do.
const STEM_LETTERS: usize = 5;

/// The passage that holds the most of what `answer` adds to `question`, if it holds half or more.
///
/// The question's own words prove nothing: an invented answer repeats them too.
pub(crate) fn source_of<'a>(
    answer: &str,
    question: &str,
    read: &'a [Passage],
) -> Option<&'a Passage> {
    let added = &stems(answer) - &stems(question);
    let held = |passage: &Passage| {
        stems(&format!("{}\n\n{}", passage.title, passage.body)).intersection(&added).count()
    };
    // Of equals, `max_by_key` takes the last, and the search put the best first.
    let best = read.iter().rev().max_by_key(|passage| held(passage))?;
    (!added.is_empty() && 2 * held(best) >= added.len()).then_some(best)
}

/// The numbers of a text, and the starts of its longer words.
fn stems(text: &str) -> HashSet<String> {
    let stem = |word: String| match word.contains(|c: char| c.is_numeric()) {
        true => Some(word),
        false if word.chars().count() < MIN_LETTERS => None,
        false => Some(word.chars().take(STEM_LETTERS).collect()),
    };
    let words = words::split(&markdown::read(text).text);
    words.iter().map(|word| words::normal(word)).filter_map(stem).collect()
}
