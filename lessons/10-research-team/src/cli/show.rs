//! Shows what the team did: each plan with its findings, and the checked report.

use agent_citations::Checked;
use agent_cli::{Flags, heading, model_says, say};
use agent_cli_answers::show;
use agent_loop::{Message, Spent};

pub fn outcome(checked: &Checked, flags: &Flags) -> anyhow::Result<()> {
    show::report(flags, checked, |report| {
        say!("Question: {}\n", checked.run.question());
        work(checked);
        show::findings("report", report);
        show::nearest_passages(checked);

        let (Spent { steps, tool_calls, usage, .. }, budget) = (checked.run.spent, flags.budget());
        let researchers = checked.run.tool_calls.iter().flat_map(|call| checked.run.sub_runs(call));
        let leads_steps = steps.saturating_sub(researchers.map(|run| run.spent.steps).sum());
        let doubt = if usage.estimated { " (estimated)" } else { "" };
        say!("Steps: {steps} of {}, of which the lead took {leads_steps}", budget.steps);
        say!("Tool calls: {tool_calls} of {}", budget.tool_calls);
        say!("Tokens: {} of {}{doubt}", usage.total_tokens, budget.tokens);
    })
}

fn work(checked: &Checked) {
    let mut sent_back = checked.sent_back.as_ref();
    for message in &checked.run.messages {
        match message {
            Message::Tool(_, findings) => {
                heading("Plan and findings");
                model_says(findings);
                say!();
            }
            Message::Assistant(text, _) => {
                if let Some(draft) = sent_back.take_if(|(draft, _)| draft == text) {
                    show::sent_back("Sent back to the lead", draft);
                }
            }
            _ => {}
        }
    }
}
