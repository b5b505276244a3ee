//! A run in a few lines. `--trace` shows all of it.

use agent_citations::Checked;
use agent_eval::{Case, Graded, Report};
use agent_tools::cut;
use lesson::say;

const LINE_BYTES: usize = 130;

pub fn run(case: &Case, checked: &Checked, graded: &Graded) {
    say!("{}: {}", case.id, case.question);
    if let Some(first) = checked.run.tool_calls.first() {
        row("calls", &first.call.name);
        row("reads", &titles_or_all(&first.text()));
    }
    let first_answer = checked.sent_back.as_ref().map(|(answer, _)| answer.as_str());
    let last = checked.run.answer().map_or(format!("({})", checked.run.stop), str::to_owned);
    row("says", first_answer.unwrap_or(&last));
    if first_answer.is_some() {
        row("then", &last);
    }
    let failed: Vec<&str> = graded.failures.keys().map(String::as_str).collect();
    if failed.is_empty() {
        say!("  passes")
    } else {
        row("fails", &failed.join(", "))
    }
    say!();
}

pub fn score(report: &Report) -> String {
    format!("Passed: {} of {}", report.passed(), report.runs())
}

/// Each passage starts with `[Title]`. A miss has no passage.
fn titles_or_all(result: &str) -> String {
    let titles = result.lines().filter_map(|line| line.strip_prefix('[')?.split_once(']'));
    let titles: Vec<&str> = titles.map(|(title, _)| title).collect();
    if titles.is_empty() { result.into() } else { titles.join("; ") }
}

fn row(label: &str, text: &str) {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    say!("  {label} {}", cut(&line, LINE_BYTES));
}
