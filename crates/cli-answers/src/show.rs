//! Shows an answer, with each claim beside its page's own sentence.
//!
//! A model's or a page's words never get a line of their own, where they could pass for the program's.

use agent_citations::{Checked, Claim, Findings, Problem, Verdict, Verified};
use agent_cli::{Flags, heading, model_says, say};
use agent_tools::{Passage, cut, one_line};
use anyhow::{Result, bail};

const PASSAGES_SHOWN: usize = 3;
const PASSAGE_BYTES: usize = 1_000;

/// Prints the outcome with `print`, or as JSON. Fails unless the answer passed its check.
pub fn report(flags: &Flags, checked: &Checked, print: impl FnOnce(&Findings)) -> Result<()> {
    let reported = flags.report_with(&checked.run, checked.verdict_json(), |_| {});
    let Some(found) = &checked.findings else { return reported };
    if !flags.json {
        print(found);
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

/// A first attempt, and why it failed.
pub fn sent_back(title: &str, (answer, problems): &(String, Vec<Problem>)) {
    heading(title);
    model_says(answer);
    say!();
    list(problems);
}

/// An answer and its claims. `noun` is what the headings call it.
pub fn findings(noun: &str, found: &Findings) {
    let verdict = found.verdict();
    match verdict {
        Ok(Verified::Cited(_)) => heading(&format!("Checked {noun}")),
        Err(_) => heading(&format!("UNVERIFIED {noun}")),
        Ok(Verified::Admitted | Verified::NoClaim) => {}
    }
    model_says(&found.answer);
    say!();
    found.claims.iter().zip(1..).for_each(|(it, number)| claim(it, number));
    list(&found.problems);
}

/// If the answer failed, what the search found, for the user to read instead.
pub fn nearest_passages(checked: &Checked) {
    let passages = checked.nearest_passages();
    if checked.verdict.is_err() && !passages.is_empty() {
        heading("Nearest passages");
        for Passage { title, source, body } in passages.iter().take(PASSAGES_SHOWN) {
            say!("{}", one_line(&format!("- {title}: {source}")));
            say!("  \"{}\"\n", cut(&one_line(body), PASSAGE_BYTES));
        }
    }
}

fn claim(claim: &Claim, number: usize) {
    let verdict = match claim.verdict {
        Verdict::Supported if !claim.cited => "supported, by a page that the judge found",
        Verdict::Supported => "supported",
        Verdict::Contradicted => "CONTRADICTED",
        Verdict::NotFound => "NOT FOUND",
        Verdict::NotJudged => "not judged",
    };
    say!("Claim {number} is {verdict}:");
    model_says(&claim.text);
    if let (Some(page), Some(source), Some(sentence)) =
        (&claim.page, &claim.source, &claim.sentence)
    {
        say!("  The page says: \"{sentence}\"");
        say!("  Source: {}", one_line(&format!("{page}, {source}")));
    }
    say!();
}

fn list(problems: &[Problem]) {
    if !problems.is_empty() {
        say!("Problems:");
        problems.iter().for_each(|problem| say!("- {}", one_line(&problem.to_string())));
        say!();
    }
}
