//! Shows a checked answer.

use agent_citations::{Checked, Problem, Verified};
use agent_loop::{Budget, Spent};
use lesson::{heading, say, say_answer};
use serde_json::{Value, json};

pub fn text(question: &str, answer: &str, checked: &Checked, budget: Budget) {
    say!("Question: {question}\n");
    if let Some((first, problems)) = &checked.sent_back {
        failed("Sent back to the model", first, problems);
    }
    verdict(answer, &checked.verdict);
    if checked.source_was_found {
        say!("The model cited nothing. Code added the page that most of its words are from.\n");
    }
    let Spent { steps, usage, .. } = checked.run.spent;
    let doubt = if usage.estimated { " (estimated)" } else { "" };
    say!("Steps: {steps} of {}", budget.steps);
    say!("Tool calls: {} of {}", checked.run.tool_calls.len(), budget.tool_calls);
    say!("Tokens: {} of {}{doubt}", usage.total_tokens, budget.tokens);
}

pub fn verdict(answer: &str, verdict: &Result<Verified, Vec<Problem>>) {
    match verdict {
        Err(problems) => failed("UNVERIFIED answer", answer, problems),
        Ok(Verified::Admitted) => {
            say_answer(answer);
            say!();
        }
        Ok(Verified::Cited(sources)) => {
            heading("Checked answer");
            say_answer(answer);
            say!("\nSources:");
            sources.iter().for_each(|(title, source)| say!("- {title}: {source}"));
            say!();
        }
    }
}

fn failed(title: &str, answer: &str, problems: &[Problem]) {
    heading(title);
    say_answer(answer);
    say!("\nProblems:");
    // A problem quotes the model, which must not get a line of its own that way.
    problems.iter().for_each(|problem| say!("- {}", problem.to_string().replace('\n', " ")));
    say!();
}

/// The fields that `--json` has in this lesson only.
pub fn json(checked: &Checked) -> Value {
    let mut fields = json!({"verified": checked.verdict.is_ok(), "sources": [], "problems": []});
    match &checked.verdict {
        Ok(Verified::Cited(sources)) => {
            let sources =
                sources.iter().map(|(title, source)| json!({"title": title, "source": source}));
            fields["sources"] = sources.collect();
        }
        Err(problems) if checked.run.answer().is_some() => {
            fields["stop"] = "unverified".into();
            fields["problems"] = problems.iter().map(ToString::to_string).collect();
        }
        _ => {}
    }
    fields
}
