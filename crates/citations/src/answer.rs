//! Takes an answer apart: its citations, quotations and links, and the claims that are left.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::markdown;

/// Finds the parts of an answer that point at a source, and the ends of sentences between them.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
          [\[【] (?<citation> (?: [^\[\]【】] | \[ [^\[\]]* \] )+ ) [\]】]
        | (?: (?-u:\B)" | [“«„] ) (?<quotation> [^"“”«»„]+ ) ["“”»]
        | (?<link> https?:// [^\s<>()\[\]【】"]* [\w/] )
        | [.!?] \s+ \p{Lu}
    "#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// In code, brackets and quotation marks point at no source. While [`MARK`] searches, each is
/// swapped for a character that Unicode leaves to programs.
const HIDDEN: [(char, char); 3] = [('[', '\u{fdd0}'), (']', '\u{fdd1}'), ('"', '\u{fdd2}')];

pub(crate) struct Answer {
    /// All of it, without markup.
    pub text: String,
    /// The same, without the citations and links.
    pub claims: String,
    pub marks: Vec<Mark>,
    pub links: Vec<String>,
}

pub(crate) enum Mark {
    Citation(String),
    Quotation(String),
    SentenceEnd,
}

impl Answer {
    pub fn read(answer: &str) -> Self {
        let markdown::Plain { text, mut links } = markdown::read_answer(answer, hide);
        let mut marks = Vec::new();
        let claims = MARK.replace_all(&text, |found: &Captures| {
            let part = |name| found.name(name).map(|part| show(part.as_str()));
            if let Some(citation) = part("citation") {
                marks.push(Mark::Citation(citation));
                " ".into()
            } else if let Some(link) = part("link") {
                links.push(link);
                " ".into()
            } else {
                marks.push(part("quotation").map_or(Mark::SentenceEnd, Mark::Quotation));
                found[0].to_owned()
            }
        });
        Self { claims: show(&claims), text: show(&text), marks, links }
    }

    pub fn citations(&self) -> impl Iterator<Item = &str> {
        self.marks.iter().filter_map(|mark| match mark {
            Mark::Citation(citation) => Some(citation.as_str()),
            _ => None,
        })
    }
}

fn hide(code: &str) -> String {
    HIDDEN.iter().fold(code.into(), |text, (mark, hidden)| text.replace(*mark, &hidden.to_string()))
}

fn show(text: &str) -> String {
    HIDDEN.iter().fold(text.into(), |text, (mark, hidden)| text.replace(*hidden, &mark.to_string()))
}
