//! `claims`: how often the judge passes a claim that it should, and one that it should not.

use std::{collections::HashMap, path::PathBuf};

use agent_citations::{Verdict, judge_claim};
use agent_cli::{Flags, say, usage};
use agent_loop::Cause;
use agent_tools::Passage;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Claims in the form of fixtures/claims.json, which is the default, or WiCE's JSON Lines
    file: Option<PathBuf>,
    #[command(flatten)]
    model: Flags,
}

struct Labelled {
    claim: String,
    page: Passage,
    is_supported: bool,
}

#[derive(Serialize)]
struct Judged {
    text: String,
    /// The claim's label, which the judge does not see.
    supported: bool,
    verdict: Verdict,
    sentence: Option<String>,
}

pub async fn run(Args { file, model: flags }: Args) -> Result<()> {
    let claims = match &file {
        Some(file) => parse(&agent_tools::read_text(file, MAX_FILE_BYTES)?).with_context(|| {
            format!("{} is in neither form that docs/formats.md gives for claims", file.display())
        })?,
        None => parse(fixtures::CLAIMS)?,
    };
    if flags.is_built_in() {
        return Err(usage("claims measures a real judge. Add --local or --live."));
    }
    let judge = agent_cli_answers::judge(&flags)?;

    let mut rows = Vec::new();
    for Labelled { claim, page, is_supported } in claims {
        let found = match judge_claim(&claim, &[page], &judge).await {
            Ok(found) => Some(found),
            // A reply that is neither yes nor no is a result. A service that fails is not.
            Err(error) if matches!(error.cause, Cause::Hook(_)) => None,
            Err(error) => return Err(error.into()),
        };
        let verdict = found.as_ref().map_or(Verdict::NotJudged, |found| found.verdict);
        let passed = verdict == Verdict::Supported;
        if !flags.json && passed != is_supported {
            say!("{}: {claim:?}", if passed { "Passed, but false" } else { "Failed, but true " });
        }
        if agent_cli::output_is_closed() {
            return Ok(());
        }
        let sentence = found.and_then(|found| found.sentence);
        rows.push(Judged { text: claim, supported: is_supported, verdict, sentence });
    }
    print_scores(&rows, flags.json);
    Ok(())
}

fn print_scores(rows: &[Judged], as_json: bool) {
    let passed_and_all = |supported: bool| {
        let all = rows.iter().filter(|row| row.supported == supported);
        (all.clone().filter(|row| row.verdict == Verdict::Supported).count(), all.count())
    };
    let (true_passed, true_all) = passed_and_all(true);
    let (false_passed, false_all) = passed_and_all(false);
    let not_judged = rows.iter().filter(|row| row.verdict == Verdict::NotJudged).count();
    let share = |passed: usize, all: usize| passed as f64 / all as f64;
    // The mean of the two ways to be right. A judge that passes everything gets 0.5.
    let accuracy = (share(true_passed, true_all) + 1.0 - share(false_passed, false_all)) / 2.0;

    if as_json {
        let scores = json!({
            "claims": rows, "true": true_all, "true_passed": true_passed, "false": false_all,
            "false_passed": false_passed, "not_judged": not_judged, "balanced_accuracy": accuracy,
        });
        return say!("{scores:#}");
    }
    say!("\nTrue claims passed: {true_passed} of {true_all}");
    say!("False claims passed: {false_passed} of {false_all}");
    if not_judged > 0 {
        say!("Not judged, and so not passed: {not_judged}");
    }
    if !accuracy.is_nan() {
        say!("Balanced accuracy: {accuracy:.2}");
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
