//! Shows an answer, and then its sources. What was sent back on the way is in `--trace`.
//!
//! A model's or a page's words never get a line of their own, where they could pass for the program's.

use agent_citations::{Checked, Claim, Findings, Fit, Problem, Verified};
use agent_cli::{Flags, heading, model_says, say};
use agent_loop::Spent;
use agent_tools::{Passage, cut, one_line};
use anyhow::{Result, bail};

const PASSAGES_SHOWN: usize = 3;
const PASSAGE_BYTES: usize = 1_000;

/// Prints the outcome with `print` and then its cost, or else all of it as JSON. Fails unless the
/// answer passed its check.
pub fn report(flags: &Flags, checked: &Checked, print: impl FnOnce(&Findings)) -> Result<()> {
    let reported = flags.report_with(&checked.run, checked.verdict_json(), |_| {});
    let Some(found) = &checked.findings else { return reported };
    if !flags.json {
        print(found);
        nearest_passages(checked);
        cost(checked);
    }
    match found.problems.iter().find(|it| matches!(it, Problem::JudgeFailed(_))) {
        Some(failure) => bail!("I could not confirm an answer. {failure}"),
        None if found.problems.is_empty() => reported,
        None => bail!(
            "I could not confirm an answer. Read the nearest passages, ask more narrowly, \
             or try another --model."
        ),
    }
}

/// An answer and any problems, under a heading that says only what the check established.
pub fn answer(found: &Findings) {
    heading(match (found.verdict(), found.fit) {
        (Err(_), _) => "UNVERIFIED answer",
        (Ok(Verified::NoClaim), _) => "Not checked, since it claims nothing",
        (Ok(_), Fit::Full) => "Checked answer",
        (Ok(_), Fit::Partial) => "Checked answer, to a part of the question",
        (Ok(_), Fit::Admits) => "No answer was found",
        (Ok(_), _) => "Supported by its sources, but it may not answer the question",
    });
    model_says(&found.answer);
    say!();
    if !found.problems.is_empty() {
        say!("Problems:");
        found.problems.iter().for_each(|it| say!("- {}", one_line(&it.to_string())));
        say!();
    }
}

/// The pages that support a checked answer.
pub fn sources(found: &Findings) {
    list_sources(found, false);
}

/// The same, each with the sentences that the judge named, so that the reader can judge the judge.
pub fn sources_and_sentences(found: &Findings) {
    list_sources(found, true);
}

fn list_sources(found: &Findings, has_sentences: bool) {
    let Ok(Verified::Cited(pages)) = found.verdict() else { return };
    heading("Sources");
    for (title, source) in &pages {
        say!("{}", one_line(&format!("- {title}: {source}")));
        let mut shown = Vec::new();
        for (page, at, sentence) in found.claims.iter().flat_map(Claim::evidence) {
            if has_sentences && (page, at) == (title, source) && !shown.contains(&sentence) {
                say!("  \"{sentence}\"");
                shown.push(sentence);
            }
        }
    }
    say!();
}

/// If the answer failed, what the search found, for the user to read instead.
fn nearest_passages(checked: &Checked) {
    let passages = checked.nearest_passages();
    if checked.verdict.is_err() && !passages.is_empty() {
        heading("Nearest passages");
        for Passage { title, source, body } in passages.iter().take(PASSAGES_SHOWN) {
            say!("{}", one_line(&format!("- {title}: {source}")));
            say!("  \"{}\"\n", cut(&one_line(body), PASSAGE_BYTES));
        }
    }
}

fn cost(checked: &Checked) {
    if checked.sent_back.is_some() {
        say!("An earlier answer failed its check. --trace shows why.");
    }
    let Spent { steps, tool_calls, usage, .. } = checked.run.this_turn();
    let by_judge = usage.requests.saturating_sub(steps as u64);
    say!("Requests: {}, of which the judge took {by_judge}", usage.requests);
    say!("Tool calls: {tool_calls}");
    say!("Tokens: {}{}", usage.total_tokens, if usage.estimated { " (estimated)" } else { "" });
}
