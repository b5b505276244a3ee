//! The calls in one reply run at the same time. This hook keeps an action from racing with them.

use agent_loop::{Error, Flow, Hook, Message, ToolCall, Turn, async_trait};

use super::edit::is_edit;

/// Without it, the tests could run before the edit that was asked for just ahead of them.
pub struct InOrder;

#[async_trait]
impl Hook for InOrder {
    async fn before_call(&self, turn: &mut Turn<'_>, call: &mut ToolCall) -> Result<Flow, Error> {
        let reply = turn.run().messages.iter().rev().find_map(|message| match message {
            Message::Assistant(_, calls) => Some(calls),
            _ => None,
        });
        let mut earlier = reply.into_iter().flatten().take_while(|other| other.id != call.id);
        if earlier.any(|other| clash(&other.name, &call.name)) {
            let reason = "this call was not run, since an edit or a command needs a reply to \
                itself. Ask for it again.";
            return Ok(Flow::SendBack(reason.into()));
        }
        Ok(Flow::Pass)
    }
}

fn clash(first: &str, second: &str) -> bool {
    let tools = [first, second];
    !tools.contains(&"update_todos") && tools.iter().any(|it| is_edit(it) || *it == "run_command")
}
