//! Takes an answer apart into sentences, each with its citations, quotations, links and code.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{
    markdown::{self, CODE, ITEM},
    sentences,
};

/// Stands where a citation was.
const CITED: char = '\u{fdd2}';
/// Stands where some code was, in which brackets and full stops mean nothing.
const CODED: char = '\u{fdd3}';

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static CITATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[\[【]((?:[^\[\]【】]|\[[^\[\]]*\])+)[\]】]"));
/// Citations after a full stop, which belong to the sentence before it.
static LATE_CITATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([.!?。]["”)]*)((?:[ \t]*\x{fdd2})+)(\s*[^\s\p{Ll}]|\s*$)"#));
/// A citation that is part of the grammar, as in "According to [Title], …".
static NAMED_CITATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i:\b(according to|see|per)) \x{fdd2}|^\x{fdd2}( \p{Ll})"));
/// What is left of a citation, with any brackets and commas around it.
static GAP: LazyLock<Regex> = LazyLock::new(|| {
    let citations = r"\x{fdd2}(?:[, ]*\x{fdd2})*";
    pattern(&format!(r" ?(?:\((?i:sources?: |see )?{citations}\)|{citations})"))
});
static QUOTATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:(?-u:\B)"|[“«„])([^"“”«»„]+)["“”»]"#));
static LINK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"https?://[^\s<>()\[\]【】"\x{fdd2}\x{fdd3}]*[\w/]"#));

static YES_OR_NO: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?i:yes|no)\s?[,.!:;—–]"));
static PRONOUN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(Its?|They|Their|He|His|She|Her|This|These|That|Those)\b"));
const MAX_FRAGMENT_WORDS: usize = 4;

/// One sentence of an answer.
#[derive(Default)]
pub(crate) struct Statement {
    /// Its words, without markup or citations.
    pub text: String,
    pub citations: Vec<String>,
    pub quotations: Vec<String>,
    pub code: Vec<String>,
    pub links: Vec<String>,
}

pub(crate) struct Answer {
    pub statements: Vec<Statement>,
    /// Where its Markdown links lead.
    pub links: Vec<String>,
}

impl Answer {
    /// `is_text` tells the words in brackets that cite nothing, since a page has them so too.
    pub fn read(answer: &str, is_text: impl Fn(&str) -> bool) -> Self {
        let markdown::Plain { text, links } = markdown::read_answer(answer);
        let (mut code, mut citations) = (Vec::new(), Vec::new());
        let text = text.split(CODE).collect::<Vec<_>>();
        let text = String::from_iter(text.chunks(2).map(|pair| {
            let prose = CITATION.replace_all(pair[0], |found: &Captures| {
                if is_text(&found[1]) {
                    return found[0].to_owned();
                }
                citations.push(found[1].to_owned());
                CITED.into()
            });
            code.extend(pair.get(1).map(|words| words.to_string()));
            format!("{prose}{}", String::from_iter(pair.get(1).map(|_| CODED)))
        }));

        let (mut code, mut citations) = (code.into_iter(), citations.into_iter());
        let mut statements: Vec<Statement> = Vec::new();
        let mut lead_in = LeadIn::default();
        for paragraph in LATE_CITATION.replace_all(&text, "$2$1$3").split("\n\n") {
            let is_item = paragraph.contains(ITEM) || paragraph.trim() == CODED.to_string();
            for sentence in sentences::split(&paragraph.replace(ITEM, "")) {
                let statement = Statement::read(&sentence, &mut citations, &mut code);
                let is_blank = !statement.text.contains(char::is_alphanumeric);
                match statements.last_mut() {
                    Some(last) if is_blank => last.citations.extend(statement.citations),
                    _ => statements.extend(lead_in.join(statement, is_item)),
                }
            }
        }
        statements.extend(lead_in.unused);
        Self { statements, links }
    }
}

impl Statement {
    /// What the judge is asked. "Yes." and "For 30 days." mean nothing without their question, nor
    /// "It lasts two years" without its `antecedent`, the sentence that says what "it" is.
    pub fn made_whole(&self, question: &str, antecedent: &str) -> String {
        let is_fragment = self.text.split_whitespace().count() <= MAX_FRAGMENT_WORDS;
        let before = if self.refers_back() && !antecedent.is_empty() {
            antecedent
        } else if is_fragment || YES_OR_NO.is_match(&self.text) {
            question
        } else {
            ""
        };
        format!("{before} {}", self.text).trim().into()
    }

    /// Whether it starts with a pronoun.
    pub fn refers_back(&self) -> bool {
        PRONOUN.is_match(&self.text)
    }

    fn read(
        sentence: &str,
        citations: &mut impl Iterator<Item = String>,
        code: &mut impl Iterator<Item = String>,
    ) -> Self {
        let citations = citations.take(sentence.matches(CITED).count()).collect();
        let prose = NAMED_CITATION.replace_all(sentence, "$1 the page$2");
        let prose = GAP.replace_all(&prose, "");
        let code: Vec<String> = code.take(prose.matches(CODED).count()).collect();
        let with_code = prose.split(CODED).zip(code.iter().map(String::as_str).chain([""]));
        let text: String = with_code.flat_map(<[&str; 2]>::from).collect();
        let quotations = QUOTATION.captures_iter(&prose).map(|found| found[1].to_owned());
        Self {
            quotations: quotations
                .flat_map(|it| Vec::from_iter(it.split(CODED).map(Into::into)))
                .collect(),
            links: LINK.find_iter(&text).map(|link| link.as_str().into()).collect(),
            text: sentences::on_one_line(&text),
            citations,
            code,
        }
    }
}

/// A heading, or a sentence that ends with a colon. "The warranty covers:" claims nothing alone,
/// and nor does the item "limescale" under it, so they are judged together.
#[derive(Default)]
struct LeadIn {
    text: String,
    citations: Vec<String>,
    unused: Option<Statement>,
}

impl LeadIn {
    fn join(&mut self, mut statement: Statement, is_item: bool) -> Option<Statement> {
        if !is_item && self.unused.is_none() {
            *self = Self::default();
        }
        if let Some(first) = self.unused.take() {
            statement.quotations.extend(first.quotations);
            statement.code.extend(first.code);
            statement.links.extend(first.links);
        }
        statement.text = format!("{} {}", self.text, statement.text).trim().into();
        statement.citations.extend_from_slice(&self.citations);
        if !statement.text.ends_with(':') {
            return Some(statement);
        }
        (self.text, self.citations) = (statement.text.clone(), statement.citations.clone());
        self.unused = Some(statement);
        None
    }
}
