//! What the check finds in one answer.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Part, Sentence};

/// One answer, claim by claim.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// The answer that was checked.
    pub answer: String,
    /// Each part of it that claims something.
    pub claims: Vec<Claim>,
    /// Why it failed. It has passed if there are none.
    pub problems: Vec<Problem>,
    /// Whether it says that the documents hold no answer.
    pub admits: bool,
    /// Whether it answers the question.
    #[serde(default)]
    pub fit: Fit,
}

/// How an answer fits its question.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    /// It answers the question.
    Full,
    /// It answers a part of it.
    Partial,
    /// It says that the pages hold no answer, and the judge saw none either.
    Admits,
    /// It says that they hold none, and the judge disagrees.
    Missed,
    /// It is about something else.
    Unrelated,
    /// There was no question, or the judge cannot tell.
    #[default]
    Unknown,
}

/// A part of an answer, and what its pages say of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claim {
    /// Its words, without markup or citations.
    pub text: String,
    /// Whether the pages support it.
    pub verdict: Verdict,
    /// The title of the page that supports or contradicts it.
    pub page: Option<String>,
    /// That page's address or path.
    pub source: Option<String>,
    /// The sentence of that page which decides it.
    pub sentence: Option<String>,
    /// Any more sentences that it rests on, as `(page, source, sentence)`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<(String, String, String)>,
    /// Whether the model cited a page for it. If not, the judge found the page.
    pub cited: bool,
}

/// What is known of a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// A page says all of it.
    Supported,
    /// A page says otherwise.
    Contradicted,
    /// Its pages do not say it, or say only a part of it.
    NotFound,
    /// It states no fact, as a heading or a greeting does. Such a part is not among the claims.
    NoClaim,
    /// There was no judge, or the judge failed.
    NotJudged,
}

/// An answer that passed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verified {
    /// These pages, as `(title, source)`, support every claim in it.
    Cited(Vec<(String, String)>),
    /// It says that the documents hold no answer, and nothing else.
    Admitted,
    /// It claims nothing. It is a greeting, or a question back.
    NoClaim,
}

/// Why an answer failed. Each message is for the model as well as the reader.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is explained by its message")]
pub enum Problem {
    #[error("No tool returned [{0}] in this conversation.")]
    Citation(String),
    #[error("The link {0} is not from a page that was read.")]
    Link(String),
    #[error("The quotation {0:?} is not in the page cited for it.")]
    #[serde(alias = "code")]
    Quotation(String),
    #[error("The claim {0:?} cites no page. Cite as [Title].")]
    NoCitation(String),
    #[error("The claim {claim:?} is contradicted. Its page says: {sentence:?}")]
    Contradicted { claim: String, sentence: String },
    #[error("The claim {0:?} was not found in the pages, or only a part of it was.")]
    NotFound(String),
    #[error("The claim {claim:?} is in [{page}], and not in the page that it cites.")]
    Elsewhere { claim: String, page: String },
    #[error("It does not answer the question. If the documents do not either, say so.")]
    Unrelated,
    #[error("It has more than {0} parts, which is too many to check.")]
    TooLong(usize),
    #[error("It says that the documents hold no answer, but they have not been searched.")]
    NotSearched,
    #[error("It says that the documents hold no answer, but what was read may hold one.")]
    GaveUp,
    #[error("No judge has compared the claims with their pages.")]
    NoJudge,
    #[error("The judge failed: {0}")]
    JudgeFailed(String),
}

impl Claim {
    pub(crate) fn new<'a>(
        part: &Part,
        verdict: Verdict,
        by: impl Iterator<Item = &'a Sentence>,
    ) -> Self {
        let mut by = by.map(|it| (it.page.clone(), it.source.clone(), it.text.clone()));
        let (page, source, sentence) =
            by.next().map_or((None, None, None), |it| (Some(it.0), Some(it.1), Some(it.2)));
        let (text, cited) = (part.text.clone(), !part.cited.is_empty() || !part.unread.is_empty());
        Self { text, verdict, page, source, sentence, also: by.collect(), cited }
    }

    /// Each sentence that decides it, as `(page, source, sentence)`.
    pub fn evidence(&self) -> impl Iterator<Item = (&String, &String, &String)> {
        let first = self.page.iter().zip(&self.source).zip(&self.sentence);
        let first = first.map(|((page, source), sentence)| (page, source, sentence));
        first.chain(self.also.iter().map(|(page, source, sentence)| (page, source, sentence)))
    }
}

impl Findings {
    /// Whether the answer passed, and on what.
    pub fn verdict(&self) -> Result<Verified, Vec<Problem>> {
        let mut sources = Vec::new();
        for (page, source, _) in self.claims.iter().flat_map(Claim::evidence) {
            let source = (page.clone(), source.clone());
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        match (&self.problems[..], &self.claims[..]) {
            ([], []) if self.admits => Ok(Verified::Admitted),
            ([], []) => Ok(Verified::NoClaim),
            ([], _) => Ok(Verified::Cited(sources)),
            (problems, _) => Err(problems.into()),
        }
    }

    /// For a program to read: `answer`, `verified`, `fit`, `claims`, `sources` and `problems`.
    pub fn to_json(&self) -> Value {
        let (verified, sources) = match self.verdict() {
            Ok(Verified::Cited(sources)) => (true, sources),
            verdict => (verdict == Ok(Verified::Admitted), Vec::new()),
        };
        let sources =
            sources.iter().map(|(title, source)| json!({"title": title, "source": source}));
        json!({
            "answer": self.answer,
            "verified": verified,
            "fit": self.fit,
            "claims": self.claims,
            "sources": Value::from_iter(sources),
            "problems": Value::from_iter(self.problems.iter().map(ToString::to_string)),
        })
    }
}
