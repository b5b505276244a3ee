//! Shows a checked answer.

use agent_citations::{Checked, Problem, Verified};
use agent_loop::{Budget, Spent};
use lesson::{heading, model_says, say};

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
            model_says(answer);
            say!();
        }
        Ok(Verified::Cited(sources)) => {
            heading("Checked answer");
            model_says(answer);
            say!("\nSources:");
            sources.iter().for_each(|(title, source)| say!("- {title}: {source}"));
            say!();
        }
    }
}

fn failed(title: &str, answer: &str, problems: &[Problem]) {
    heading(title);
    model_says(answer);
    say!("\nProblems:");
    // A problem quotes the model, which must not get a line of its own that way.
    problems.iter().for_each(|problem| say!("- {}", problem.to_string().replace('\n', " ")));
    say!();
}
