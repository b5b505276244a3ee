//! What the check finds in one answer.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Sentence;

/// One answer, claim by claim.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// The answer that was checked.
    pub answer: String,
    /// Each sentence of it that claims something.
    pub claims: Vec<Claim>,
    /// Why it failed. It has passed if there are none.
    pub problems: Vec<Problem>,
    /// Whether it says, of the question or of a part of it, that the documents hold no answer.
    pub admits: bool,
}

/// A sentence of an answer, and what its pages say of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claim {
    /// The sentence, without markup or citations.
    pub text: String,
    /// Whether the pages support it.
    pub verdict: Verdict,
    /// The title of the page that supports or contradicts it.
    pub page: Option<String>,
    /// That page's address or path.
    pub source: Option<String>,
    /// The sentence of that page which decides it.
    pub sentence: Option<String>,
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
    #[error("The link {0} is not from a cited page.")]
    Link(String),
    #[error("The quotation {0:?} is not in the page cited for it.")]
    Quotation(String),
    #[error("The code has {0:?}, which is not in the page cited for it.")]
    Code(String),
    #[error("The claim {0:?} cites no page. Cite as [Title].")]
    NoCitation(String),
    #[error("The claim {claim:?} is contradicted. Its page says: {sentence:?}")]
    Contradicted { claim: String, sentence: String },
    #[error("The claim {0:?} was not found in the pages, or only a part of it was.")]
    NotFound(String),
    #[error("It has more than {0} claims, which is too many to check.")]
    TooLong(usize),
    #[error("It says that the documents hold no answer, but they have not been searched.")]
    NotSearched,
    #[error("The model gave up after its first answer failed. The documents may hold an answer.")]
    GaveUp,
    #[error("No judge has compared the claims with their pages.")]
    NoJudge,
    #[error("The judge failed: {0}")]
    JudgeFailed(String),
}

impl Claim {
    pub(crate) fn new(text: &str, verdict: Verdict, deciding: Option<Sentence>) -> Self {
        let (page, source, sentence) = match deciding {
            Some(Sentence { page, source, text, .. }) => (Some(page), Some(source), Some(text)),
            None => (None, None, None),
        };
        Self { text: text.into(), verdict, page, source, sentence, cited: false }
    }
}

impl Findings {
    /// Whether the answer passed, and on what.
    pub fn verdict(&self) -> Result<Verified, Vec<Problem>> {
        let mut sources = Vec::new();
        for source in self.claims.iter().filter_map(|it| it.page.clone().zip(it.source.clone())) {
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

    /// For a program to read: `answer`, `verified`, `claims`, `sources` and `problems`.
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
            "claims": self.claims,
            "sources": Value::from_iter(sources),
            "problems": Value::from_iter(self.problems.iter().map(ToString::to_string)),
        })
    }
}
