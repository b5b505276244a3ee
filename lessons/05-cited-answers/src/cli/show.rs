//! Shows a turn: any first attempt, the answer claim by claim, and the cost.

use agent_citations::Checked;
use agent_loop::Spent;
use agent_tools::http::Http;
use lesson::{ModelFlags, say};
use lesson_answers::show;

pub fn outcome(checked: &Checked, flags: &ModelFlags, http: &Http) -> anyhow::Result<()> {
    show::report(flags, http, checked, |findings| {
        say!("Question: {}\n", checked.run.question());
        if let Some(first) = &checked.sent_back {
            show::sent_back("Sent back to the model", first);
        }
        show::findings("answer", findings);
        show::nearest_passages(checked);

        let (Spent { steps, tool_calls, usage, .. }, budget) =
            (checked.run.this_turn(), flags.budget());
        let doubt = if usage.estimated { " (estimated)" } else { "" };
        say!("Steps: {steps} of {}", budget.steps);
        say!("Tool calls: {tool_calls} of {}", budget.tool_calls);
        say!("Tokens: {} of {}{doubt}", usage.total_tokens, budget.tokens);
    })
}
