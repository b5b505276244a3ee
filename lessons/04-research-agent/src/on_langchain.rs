//! The same tool and instructions, with langchain-rust's executor in place of our loop.

use agent_cli::Flags;
use agent_loop::Model;
use agent_tools::Tool;
use anyhow::{Result, bail};

/// Returns the answer and the number of searches.
#[cfg(feature = "langchain")]
pub async fn research(
    model: Model,
    tool: Tool,
    flags: &Flags,
    question: &str,
) -> Result<(String, usize)> {
    use futures::TryStreamExt;
    use langchain_rust::{
        agent::{AgentExecutor, AgentStreamEvent, OpenAiToolAgentBuilder},
        chain::options::ChainCallOptions,
        prompt_args,
    };

    let max_calls = flags.budget().tool_calls;
    let agent = OpenAiToolAgentBuilder::new()
        .prefix(crate::INSTRUCTIONS)
        .tools(&[std::sync::Arc::new(tool)])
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

/// langchain-rust takes minutes to compile, so xtask leaves it out until a run asks for it.
#[cfg(not(feature = "langchain"))]
pub async fn research(_: Model, _: Tool, _: &Flags, _: &str) -> Result<(String, usize)> {
    bail!("this build has no langchain-rust. Use `cargo xtask run`, or add `--features langchain`.")
}
