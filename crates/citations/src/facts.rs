//! Looks for a fact in a text, in the way that the checks look for a quotation in a page.

use crate::{answer::without_citations, markdown, words::Words};

const ENDINGS: [&str; 5] = ["s", "es", "d", "ed", "ing"];
/// Below this, an ending too often makes another word: `https`, `news`.
const MIN_LETTERS_FOR_ENDING: usize = 5;

/// Whether `text`, which may be Markdown, holds `fact` as whole words and numbers.
///
/// Letter case, spacing, markup, typographer's marks and thousands separators make no difference.
/// A last word of five letters or more may have `-(e)s`, `-(e)d` or `-ing` after it.
///
/// ```
/// use agent_citations::mentions;
///
/// assert!(mentions("It costs **12,500** rupees.", "12500 rupees"));
/// assert!(!mentions("It costs 12,500 rupees.", "500"));
/// assert!(mentions("Use sharding.", "shard"));
/// ```
pub fn mentions(text: &str, fact: &str) -> bool {
    holds(&markdown::read(text).0, fact)
}

/// The same, for an answer with citations. A title in one is not something that the answer says.
pub fn mentions_outside_citations(answer: &str, fact: &str) -> bool {
    let (text, links) = markdown::read(&without_citations(answer));
    holds(&text, fact) || links.iter().any(|link| link == fact)
}

fn holds(plain: &str, fact: &str) -> bool {
    let words = Words::of(plain);
    // A fact is looked for as written, and as Markdown that is in the middle of a line.
    let spellings = [fact.to_owned(), markdown::read(&format!("\u{200b} {fact}")).0];
    let mut forms = spellings.iter().flat_map(|fact| with_endings(fact.trim()));
    forms.any(|form| !form.is_empty() && words.contains(&form))
}

fn with_endings(fact: &str) -> Vec<Words> {
    let last = fact.split_whitespace().next_back().unwrap_or_default();
    let is_letters = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphabetic());
    let mut forms = vec![Words::of(fact)];
    if last.len() >= MIN_LETTERS_FOR_ENDING && last.split('-').all(is_letters) {
        let endings = ENDINGS.iter().filter(|&&ending| ending != "d" || last.ends_with('e'));
        forms.extend(endings.map(|ending| Words::of(&format!("{fact}{ending}"))));
    }
    forms
}
