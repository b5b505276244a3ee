//! Shows what the team did: each plan with its findings, and the checked report.

use agent_citations::{Checked, Problem, Verified};
use agent_loop::{Budget, Message, Spent};
use lesson::{heading, say};

pub fn text(question: &str, report: &str, checked: &Checked, budget: Budget) {
    say!("Question: {question}\n");
    let mut sent_back = checked.sent_back.as_ref();
    let mut leads_steps = 0;
    for message in &checked.run.messages {
        match message {
            Message::Tool(_, findings) => section("Plan and findings", findings),
            Message::Assistant(text, _) => {
                leads_steps += 1;
                if let Some((draft, problems)) = sent_back.take_if(|(draft, _)| draft == text) {
                    failed("Sent back to the lead", draft, problems);
                }
            }
            _ => {}
        }
    }
    match &checked.verdict {
        Err(problems) => failed("UNVERIFIED report", report, problems),
        Ok(Verified::Admitted) => say!("{report}\n"),
        Ok(Verified::Cited(sources)) => {
            let sources = sources.iter().map(|(title, source)| format!("\n- {title}: {source}"));
            section(
                "Checked report",
                &format!("{report}\n\nSources:{}", String::from_iter(sources)),
            );
        }
    }
    let Spent { steps, tool_calls, usage, .. } = checked.run.spent;
    let doubt = if usage.estimated { " (estimated)" } else { "" };
    say!("Steps: {steps} of {}, of which the lead took {leads_steps}", budget.steps);
    say!("Tool calls: {tool_calls} of {}", budget.tool_calls);
    say!("Tokens: {} of {}{doubt}", usage.total_tokens, budget.tokens);
}

fn failed(title: &str, report: &str, problems: &[Problem]) {
    let problems: String = problems.iter().map(|problem| format!("\n- {problem}")).collect();
    section(title, &format!("{report}\n\nProblems:{problems}"));
}

fn section(title: &str, text: &str) {
    heading(title);
    say!("{text}\n");
}
