//! `claims`: how often the judge passes a claim that it should, and one that it should not.

use std::{collections::HashMap, path::PathBuf};

use agent_citations::{Verdict, judge_claim};
use agent_loop::Cause;
use agent_tools::Passage;
use anyhow::{Context, Result, ensure};
use lesson::{ModelFlags, say, usage};
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Claims in the form of fixtures/claims.json, which is the default, or WiCE's JSON Lines
    file: Option<PathBuf>,
    #[command(flatten)]
    model: ModelFlags,
}

struct Labelled {
    claim: String,
    page: Passage,
    is_supported: bool,
}

pub async fn run(Args { file, model: flags }: Args) -> Result<()> {
    let claims = match &file {
        Some(file) => parse(&agent_tools::read_text(file, MAX_FILE_BYTES)?).with_context(|| {
            format!("{} is in neither form that docs/formats.md gives for claims", file.display())
        })?,
        None => parse(fixtures::CLAIMS)?,
    };
    if flags.service.is_built_in() {
        return Err(usage("claims measures a real judge. Add --local or --live."));
    }
    let judge = lesson_answers::judge(&flags, &flags.service.http_without_script()?)?;

    let (mut scores, mut rows) = (Scores::default(), Vec::new());
    for Labelled { claim, page, is_supported } in claims {
        let found = match judge_claim(&claim, &[page], &judge).await {
            Ok(found) => Some(found),
            // A reply that is neither yes nor no is a result. A service that fails is not.
            Err(error) if matches!(error.cause, Cause::Hook(_)) => None,
            Err(error) => return Err(error.into()),
        };
        let verdict = found.as_ref().map_or(Verdict::NotJudged, |found| found.verdict);
        let passed = verdict == Verdict::Supported;
        scores.add(is_supported, verdict);
        if !flags.json && passed != is_supported {
            say!("{}: {claim:?}", if passed { "Passed, but false" } else { "Failed, but true " });
        }
        if lesson::output_is_closed() {
            return Ok(());
        }
        let sentence = found.and_then(|found| found.sentence);
        rows.push(json!({"text": claim, "supported": is_supported, "verdict": verdict, "sentence": sentence}));
    }
    scores.print(flags.json.then(|| rows.into()));
    Ok(())
}

/// Each pair is how many passed, and how many there were.
#[derive(Default)]
struct Scores {
    true_claims: (u32, u32),
    false_claims: (u32, u32),
    not_judged: u32,
}

impl Scores {
    fn add(&mut self, is_true: bool, verdict: Verdict) {
        let pair = if is_true { &mut self.true_claims } else { &mut self.false_claims };
        *pair = (pair.0 + u32::from(verdict == Verdict::Supported), pair.1 + 1);
        self.not_judged += u32::from(verdict == Verdict::NotJudged);
    }

    fn print(&self, rows: Option<Value>) {
        let share = |(passed, all): (u32, u32)| f64::from(passed) / f64::from(all);
        // The mean of the two ways to be right. A judge that passes everything gets 0.5.
        let accuracy = (share(self.true_claims) + 1.0 - share(self.false_claims)) / 2.0;
        let ((true_passed, true_all), (false_passed, false_all)) =
            (self.true_claims, self.false_claims);
        if let Some(rows) = rows {
            let scores = json!({
                "claims": rows, "true": true_all, "true_passed": true_passed, "false": false_all,
                "false_passed": false_passed, "not_judged": self.not_judged, "balanced_accuracy": accuracy,
            });
            return say!("{scores:#}");
        }
        say!("\nTrue claims passed: {true_passed} of {true_all}");
        say!("False claims passed: {false_passed} of {false_all}");
        if self.not_judged > 0 {
            say!("Not judged, and so not passed: {}", self.not_judged);
        }
        if !accuracy.is_nan() {
            say!("Balanced accuracy: {accuracy:.2}");
        }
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

fn parse(text: &str) -> Result<Vec<Labelled>> {
    let page = |title: &str, body| Passage { title: title.into(), source: title.into(), body };
    let values = || serde_json::Deserializer::from_str(text);
    let first = values().into_iter::<Value>().next().context("it is empty")??;
    let mut all = Vec::new();
    if first.get("claims").is_some() {
        let Short { pages, claims } = serde_json::from_str(text)?;
        for ShortClaim { page: title, claim, supported } in claims {
            let body = pages.get(&title).with_context(|| format!("no page is titled {title:?}"))?;
            all.push(Labelled { claim, page: page(&title, body.clone()), is_supported: supported });
        }
    } else {
        for line in values().into_iter() {
            let Wice { claim, evidence, label } = line?;
            let is_supported = label == WiceLabel::Supported;
            all.push(Labelled { claim, page: page("Page", evidence.join("\n\n")), is_supported });
        }
    }
    ensure!(!all.is_empty(), "it has no claims");
    Ok(all)
}
