//! An answer in parts, with all that a judge may read.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{
    Sentence,
    markdown::{self, Kind, Piece},
    pages::Pages,
    pattern,
};

/// In code, brackets and quotation marks mean nothing.
pub(crate) static CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)```.*|`[^`]*`"));
/// Words in brackets, with the address if they are a link. Code is matched only to skip it.
static BRACKETS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?s)```.*|`[^`]*`| ?[\[【]((?:[^\[\]【】]|\[[^\[\]]*\])+)[\]】](\([^()\s]*\))?")
});
/// What is left of `([One], [Two])`.
static EMPTIED: LazyLock<Regex> = LazyLock::new(|| pattern(r" \([,; ]*\)"));

/// What a [`Judge`](crate::Judge) is given.
#[derive(Default)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// What the user asked. It is empty outside a run.
    pub question: &'a str,
    /// What was said just before, to which the question may refer.
    pub earlier: &'a str,
    /// The whole answer, in order.
    pub parts: Vec<Part<'a>>,
    /// The sentences of the pages that were read, in order.
    pub sentences: &'a [Sentence],
}

/// A sentence, a heading, a table's row or a block of code.
pub struct Part<'a> {
    /// As the model wrote it.
    pub written: String,
    /// Its words, without markup or closing citations.
    pub text: String,
    pub(crate) kind: Kind<'a>,
    /// The pages that it cites, by their place in [`Pages`].
    pub(crate) cited: Vec<usize>,
    /// What it cites that no tool returned.
    pub(crate) unread: Vec<String>,
}

impl<'a> Part<'a> {
    pub(crate) fn all_of(answer: &'a str, pages: &Pages) -> Vec<Self> {
        let mut parts: Vec<Self> = Vec::new();
        for part in markdown::pieces(answer).iter().map(|piece| Self::read(piece, pages)) {
            match parts.last_mut() {
                // A citation on a line of its own is for what came before it.
                Some(last) if !part.text.contains(char::is_alphanumeric) => {
                    last.written += &format!("\n{}", part.written);
                    last.cited.extend(part.cited);
                    last.unread.extend(part.unread);
                }
                _ => parts.push(part),
            }
        }
        parts
    }

    /// One claim, taken as it is.
    pub(crate) fn claim(text: &str) -> Self {
        let (written, text) = (text.into(), text.into());
        Self { written, text, kind: Kind::Prose, cited: Vec::new(), unread: Vec::new() }
    }

    fn read(&Piece { written, kind }: &Piece<'a>, pages: &Pages) -> Self {
        let (mut cited, mut unread) = (Vec::new(), Vec::new());
        let words = BRACKETS.replace_all(written, |found: &Captures| {
            let (whole, name) = (found.get_match(), found.get(1).filter(|_| kind != Kind::Code));
            let Some(name) = name.map(|name| name.as_str()) else { return found[0].to_owned() };
            let (read, unknown) = pages.named_in(name.trim_matches(['*', '_']));
            let is_index = found[0].starts_with('[')
                && written[..whole.start()].ends_with(char::is_alphabetic);
            // `[1]` and `【1†L1-L4】` name no page, so the judge finds it.
            let is_mark = name.matches(|c: char| c.is_alphabetic() && c != 'L').count() < 2;
            let is_text = is_index || is_mark || found.get(2).is_some();
            if read.is_empty() && (is_text || pages.has(&format!("[{name}]"))) {
                return if is_mark && found[0].contains('【') { "" } else { &found[0] }.to_owned();
            }
            cited.extend(read);
            unread.extend(unknown);
            // In "According to [Title], it is…", the sentence needs it.
            let goes_on = written[whole.end()..].trim_start_matches([',', ' ']);
            if goes_on.starts_with(char::is_lowercase) { &found[0] } else { "" }.to_owned()
        });
        let text = Piece { written: &EMPTIED.replace_all(&words, ""), kind }.text();
        Self { written: written.into(), text, kind, cited, unread }
    }

    /// Whether this sentence is on a page that it cites. If it cites none, any page will do.
    pub(crate) fn may_rest_on(&self, sentence: &Sentence) -> bool {
        self.cited.is_empty() || self.cited.contains(&sentence.page_at)
    }
}

/// The answer without anything in brackets, other than a link's words and code.
pub(crate) fn without_citations(answer: &str) -> String {
    let pieces = markdown::pieces(answer).into_iter().map(|Piece { written, kind }| {
        BRACKETS.replace_all(written, |found: &Captures| {
            let is_citation =
                kind != Kind::Code && found.get(1).is_some() && found.get(2).is_none();
            if is_citation { "" } else { &found[0] }.to_owned()
        })
    });
    pieces.collect::<Vec<_>>().join("\n\n")
}
