//! A run in a few lines. `--trace` shows all of it.

use agent_citations::Checked;
use agent_cli::say;
use agent_eval::{Case, Graded};
use agent_tools::{cut, one_line};

const LINE_BYTES: usize = 130;

pub fn run(case: &Case, checked: &Checked, graded: &Graded) {
    say!("{}: {}", case.id, case.question);
    if let Some(first) = checked.run.tool_calls.first() {
        row("calls", &first.call.name);
        let titles: Vec<&str> = first.passages.iter().map(|it| it.title.as_str()).collect();
        row("reads", &if titles.is_empty() { first.text() } else { titles.join("; ") });
    }
    let first_answer = checked.sent_back.as_ref().map(|(answer, _)| answer.as_str());
    let last = checked.findings.as_ref().map(|findings| findings.answer.clone());
    let last = last.unwrap_or_else(|| format!("({})", checked.run.stop));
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

fn row(label: &str, text: &str) {
    say!("  {label} {}", cut(&one_line(text), LINE_BYTES));
}
