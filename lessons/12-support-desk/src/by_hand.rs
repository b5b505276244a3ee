//! `--tools` and `--call`. There is no agent to carry the customer, so each tool is given one.

use agent_tools::{Context, Tool};

use crate::orders::Customer;

pub fn signed_in(tool: Tool, customer: Customer) -> Tool {
    let inner = tool.clone();
    let run = move |arguments, context: Context| {
        let tool = inner.clone();
        async move { tool.run_with(arguments, context.with(customer)).await }
    };
    let outer = Tool::from_schema(tool.name(), tool.description(), tool.parameters().clone(), run);
    // A refund has to wait in a conversation, so here it is refused.
    if tool.is_action() { outer.into_action() } else { outer }
}
