//! The one way in which texts are compared: as whole words and numbers, each spelt one way.

use std::sync::LazyLock;

use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;
use regex::Regex;

/// What may stand between a number's thousands. An ordinary space parts two numbers.
const THOUSANDS: [char; 5] = [',', '\u{a0}', '\u{2007}', '\u{2009}', '\u{202f}'];

static WORD: LazyLock<Regex> = LazyLock::new(|| {
    // These scripts have no spaces, so each character counts as a word.
    let letter = r"[\p{L}\p{M}_--\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]";
    let thousands = String::from_iter(THOUSANDS.map(|c| c.escape_unicode().to_string()));
    crate::pattern(&format!(
        r"(?x)
          (?: (?-u:\B) - )?                                                     # -12,500.5
          (?: \d{{1,3}} (?: ,\d\d )* (?: [{thousands}] \d{{3}} )+ (?-u:\b) | \d+ ) (?: \.\d+ )*
        | {letter} (?: -? {letter} | \d+ (?: \.\d+ )* )* (?: 't )?              # read-only, M10, can't
        | \S \p{{M}}*"
    ))
});

/// The words, numbers and punctuation marks of plain text, in lower case.
pub(crate) fn split(text: &str) -> Vec<String> {
    let text: String = text.to_lowercase().chars().filter_map(as_typed).collect();
    WORD.find_iter(&text).map(|word| ungrouped(word.as_str())).collect()
}

fn ungrouped(word: &str) -> String {
    if word == "," { word.into() } else { word.replace(THOUSANDS, "") }
}

/// A typographer's mark as a keyboard has it, or nothing if it is invisible.
fn as_typed(c: char) -> Option<char> {
    match c {
        '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' => None,
        '\u{2010}'..='\u{2013}' | '−' => Some('-'),
        '‘' | '’' => Some('\''),
        '“' | '”' | '„' | '«' | '»' => Some('"'),
        _ => Some(c),
    }
}

/// One spelling for accents, ligatures and full-width letters.
pub(crate) fn normal(word: &str) -> String {
    Normalizer::new_nfkc().normalize(word).into()
}

/// A text's words, with a space on both sides of each, so that no search finds part of one.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Words(String);

impl Words {
    /// Square brackets are left out, since a link's words are the same without them.
    pub fn of(text: &str) -> Self {
        let words = split(text).into_iter().filter(|word| word != "[" && word != "]");
        Self(words.fold(" ".into(), |all, word| all + &normal(&word) + " "))
    }

    /// The same, without hyphens, or the punctuation that a writer may put at either end of a
    /// quotation. What the words mean where they stand is for a judge to say.
    pub fn quoted(text: &str) -> Self {
        let Self(words) = Self::of(text);
        let words = words.replace('-', " ").split_whitespace().collect::<Vec<_>>().join(" ");
        Self(format!(" {} ", words.trim_matches([' ', '.', ',', ';', ':', '"'])))
    }

    pub fn is_empty(&self) -> bool {
        self.0.trim().is_empty()
    }

    pub fn contains(&self, phrase: &Self) -> bool {
        phrase.is_empty() || self.0.contains(&phrase.0)
    }
}
