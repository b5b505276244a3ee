//! The same tool and instructions, with langchain-rust's executor in place of our loop.

use std::sync::Arc;

use agent_loop::Model;
use agent_tools::Tool;
use anyhow::{Result, bail};
use futures::TryStreamExt;
use langchain_rust::{
    agent::{AgentExecutor, AgentStreamEvent, OpenAiToolAgentBuilder},
    chain::options::ChainCallOptions,
    prompt_args,
};

/// Returns the answer and the number of searches.
pub async fn research(
    model: Model,
    tool: Tool,
    max_calls: usize,
    question: &str,
) -> Result<(String, usize)> {
    let agent = OpenAiToolAgentBuilder::new()
        .prefix(crate::program::INSTRUCTIONS)
        .tools(&[Arc::new(tool)])
        // Without options of its own, the builder limits each reply to 1,000 tokens.
        .options(ChainCallOptions::default())
        .build(model)?;
    let executor = AgentExecutor::from_agent(agent).with_max_iterations(max_calls.try_into()?);

    let mut events = executor.stream_events(prompt_args! {"input" => question});
    let mut searches = 0;
    while let Some(event) = events.try_next().await? {
        match event {
            AgentStreamEvent::ToolStart { .. } => searches += 1,
            // At its limit the executor returns a notice as its output, which must not be taken for
            // an answer.
            AgentStreamEvent::Finish { output } if searches < max_calls => {
                return Ok((output, searches));
            }
            _ => {}
        }
    }
    bail!("no answer: the limit on tool calls was reached. Raise --max-tool-calls.")
}
