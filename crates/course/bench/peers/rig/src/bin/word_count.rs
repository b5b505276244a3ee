//! The README's program, on rig.

use rig::{prelude::*, providers::openai::OpenAI, rig_tool, tool::ToolExecutionError};

/// Count the words in a text.
#[rig_tool]
fn count_words(
    /// The text to count.
    text: String,
) -> Result<usize, ToolExecutionError> {
    Ok(text.split_whitespace().count())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = OpenAI::from_env()?.chat("any");
    let agent = AgentBuilder::new(model).preamble("Use your tools to count.").tool(CountWords);
    let question = "How many words are in 'to be or not to be'?";
    println!("{}", agent.build().prompt(question).max_turns(10).await?.output());
    Ok(())
}
