//! Shows a turn: any first attempt, the answer claim by claim, and the cost.

use agent_citations::Checked;
use agent_cli::{Flags, say};
use agent_cli_answers::show;
use agent_loop::Spent;

pub fn outcome(checked: &Checked, flags: &Flags) -> anyhow::Result<()> {
    show::report(flags, checked, |findings| {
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
