//! BERT's lower-case WordPiece tokenizer, which turns text into the ids that MiniLM reads.

use std::collections::HashMap;

use icu_normalizer::DecomposingNormalizerBorrowed as Normalizer;
use icu_properties::{
    CodePointMapData,
    props::{GeneralCategory, GeneralCategoryGroup},
};
use serde::Deserialize;

const UNKNOWN: usize = 100;
/// The id that a model expects before a text.
pub const START: usize = 101;
/// The id that it expects after one.
pub const END: usize = 102;
const MAX_WORD_CHARS: usize = 100;

/// The pieces of words that a model knows.
#[derive(Deserialize)]
pub struct WordPiece {
    /// The id of each piece. One that continues a word starts with `##`.
    vocab: HashMap<String, usize>,
}

impl WordPiece {
    /// Reads the text of a `tokenizer.json`.
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct File {
            model: WordPiece,
        }
        Ok(serde_json::from_str::<File>(json)?.model)
    }

    /// The ids of the pieces of `text`, without [`START`] and [`END`].
    pub fn ids(&self, text: &str) -> Vec<usize> {
        let ids_of = |word| self.pieces(word).unwrap_or(vec![UNKNOWN]);
        normalised(text).split_whitespace().flat_map(ids_of).collect()
    }

    /// Takes the longest known piece, again and again. `None` if some part of the word has none.
    fn pieces(&self, word: &str) -> Option<Vec<usize>> {
        if word.chars().count() > MAX_WORD_CHARS {
            return None;
        }
        let (mut ids, mut rest) = (Vec::new(), word);
        while !rest.is_empty() {
            let mut piece = if ids.is_empty() { rest.to_owned() } else { format!("##{rest}") };
            let mut length = rest.len();
            while !self.vocab.contains_key(&piece) {
                length -= piece.pop()?.len_utf8();
                if length == 0 {
                    return None;
                }
            }
            ids.push(self.vocab[&piece]);
            rest = &rest[length..];
        }
        Some(ids)
    }
}

/// In lower case, without accents or invisible characters, and with spaces around each character
/// that counts as a word by itself.
fn normalised(text: &str) -> String {
    use GeneralCategory::{Control, Format, NonspacingMark, PrivateUse};
    let mut normal = String::new();
    for c in Normalizer::new_nfd().normalize(text).chars() {
        let category = CodePointMapData::<GeneralCategory>::new().get(c);
        let is_punctuation =
            c.is_ascii_punctuation() || GeneralCategoryGroup::Punctuation.contains(category);
        match (c, category) {
            ('\t' | '\n' | '\r', _) => normal.push(' '),
            ('\u{fffd}', _) | (_, Control | Format | NonspacingMark | PrivateUse) => {}
            _ if is_punctuation || is_chinese(c) => normal.extend([' ', c, ' ']),
            _ => normal.extend(c.to_lowercase()),
        }
    }
    normal
}

fn is_chinese(c: char) -> bool {
    matches!(c as u32, 0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x2FA1F)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_normalised_and_cut_into_the_longest_pieces() {
        let pieces = ["back", "backup", "##up", "##s", "cafe", "$", "…", "中", "a", "##a"];
        let tokenizer =
            WordPiece { vocab: pieces.map(String::from).into_iter().zip(0..).collect() };
        for (text, ids) in [
            ("Backups", &[1, 3][..]),
            ("back\u{ad}ups\tCAFÉ", &[1, 3, 4]),
            ("$a…中中a", &[5, 8, 6, 7, 7, 8]),
            ("backupz up", &[UNKNOWN, UNKNOWN]),
            ("##s", &[UNKNOWN; 3]),
            (&"a".repeat(101), &[UNKNOWN]),
            (" \0 ", &[]),
        ] {
            assert_eq!(tokenizer.ids(text), ids, "{text:?}");
        }
    }
}
