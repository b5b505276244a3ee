//! Scores a judge: how often it passes a claim that it should, and one that it should not.

use std::{collections::HashMap, fmt, path::Path};

use agent_citations::{Judge, Verdict, judge_claim};
use agent_loop::Cause;
use agent_tools::{Passage, read_text};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Error;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// A claim about a page, whose truth is known.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Labelled {
    /// The claim.
    pub text: String,
    /// The page that it is about.
    pub page: Passage,
    /// The label, which the judge does not see.
    pub supported: bool,
}

/// What a judge made of one claim.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Judged {
    /// The claim.
    pub text: String,
    /// Its label.
    pub supported: bool,
    /// The judge's verdict.
    pub verdict: Verdict,
    /// The page's sentence that decided it.
    pub sentence: Option<String>,
}

/// The claims judged so far. It prints as the totals.
#[derive(Debug, Clone, Default)]
pub struct Scores(pub Vec<Judged>);

impl Labelled {
    /// The claims in a file: the course's own form, or WiCE's JSON Lines.
    pub fn load_all(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let text = read_text(&path, MAX_FILE_BYTES)?;
        parse(&text).map_err(|problem| invalid(path.as_ref().display(), problem))
    }

    /// The claims in the text of such a file.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, Error> {
        parse(text).map_err(|problem| invalid("the claims", problem))
    }

    /// Puts this claim to `judge`.
    pub async fn put_to(self, judge: &dyn Judge) -> Result<Judged, agent_loop::Error> {
        let (verdict, sentence) = match judge_claim(&self.text, &[self.page], judge).await {
            Ok(found) => (found.verdict, found.sentence),
            // A reply that holds no verdict is a result. A service that fails is not.
            Err(error) if matches!(error.cause, Cause::Hook(_)) => (Verdict::NotJudged, None),
            Err(error) => return Err(error),
        };
        Ok(Judged { text: self.text, supported: self.supported, verdict, sentence })
    }
}

impl Judged {
    /// Whether the judge passed the claim.
    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Supported
    }
}

impl Scores {
    /// Of the claims with this label, how many passed, and how many there are.
    pub fn passed(&self, supported: bool) -> (usize, usize) {
        let all = self.0.iter().filter(|claim| claim.supported == supported);
        (all.clone().filter(|claim| claim.passed()).count(), all.count())
    }

    /// The mean of the two ways to be right, so a judge that passes everything gets 0.5.
    /// It is NaN unless there are both true and false claims.
    pub fn balanced_accuracy(&self) -> f64 {
        let share = |(passed, all): (usize, usize)| passed as f64 / all as f64;
        (share(self.passed(true)) + 1.0 - share(self.passed(false))) / 2.0
    }

    /// Each claim, and the totals.
    pub fn to_json(&self) -> Value {
        let [(true_passed, true_all), (false_passed, false_all)] =
            [true, false].map(|label| self.passed(label));
        json!({
            "claims": self.0, "true": true_all, "true_passed": true_passed, "false": false_all,
            "false_passed": false_passed, "not_judged": self.not_judged(),
            "balanced_accuracy": self.balanced_accuracy(),
        })
    }

    fn not_judged(&self) -> usize {
        self.0.iter().filter(|claim| claim.verdict == Verdict::NotJudged).count()
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let of = |label| format!("{} of {}", self.passed(label).0, self.passed(label).1);
        write!(f, "True claims passed: {}\nFalse claims passed: {}", of(true), of(false))?;
        if self.not_judged() > 0 {
            write!(f, "\nNot judged, and so not passed: {}", self.not_judged())?;
        }
        if !self.balanced_accuracy().is_nan() {
            write!(f, "\nBalanced accuracy: {:.2}", self.balanced_accuracy())?;
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Short {
    pages: HashMap<String, String>,
    claims: Vec<ShortClaim>,
}

#[derive(Deserialize)]
struct ShortClaim {
    page: String,
    claim: String,
    supported: bool,
}

#[derive(Deserialize)]
struct Wice {
    claim: String,
    evidence: Vec<String>,
    label: WiceLabel,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum WiceLabel {
    Supported,
    PartiallySupported,
    NotSupported,
}

fn parse(text: &str) -> Result<Vec<Labelled>, Box<dyn std::error::Error>> {
    let page = |title: &str, body| Passage { title: title.into(), source: title.into(), body };
    let values = || serde_json::Deserializer::from_str(text);
    let first = values().into_iter::<Value>().next().ok_or("it is empty")??;
    let mut all = Vec::new();
    if first.get("claims").is_some() {
        let Short { pages, claims } = serde_json::from_str(text)?;
        for ShortClaim { page: title, claim, supported } in claims {
            let body = pages.get(&title).ok_or_else(|| format!("no page is titled {title:?}"))?;
            all.push(Labelled { text: claim, page: page(&title, body.clone()), supported });
        }
    } else {
        for line in values().into_iter() {
            let Wice { claim, evidence, label } = line?;
            let supported = label == WiceLabel::Supported;
            all.push(Labelled {
                text: claim,
                page: page("Page", evidence.join("\n\n")),
                supported,
            });
        }
    }
    if all.is_empty() { Err("it has no claims".into()) } else { Ok(all) }
}

fn invalid(place: impl ToString, problem: impl ToString) -> Error {
    Error::invalid(place, problem, "Use one of the forms that docs/formats.md gives for claims.")
}
