//! `crates/agent/examples/load.rs`, on rig.

use std::{sync::Arc, time::UNIX_EPOCH};

use futures::TryStreamExt;
use rig::{
    agent::MultiTurnStreamItem::StreamAssistantItem,
    prelude::*,
    providers::openai::OpenAIConfig,
    rig_tool,
    streaming::{Item, StreamEvent},
    tool::ToolExecutionError,
};
use tokio::task::JoinSet;

const QUESTION: &str = "Which product line should a bike shop push next quarter, and why?";
const INSTRUCTIONS: &str = "You are a research analyst. Search the notes before you answer, \
    base every claim on them, and keep to three sentences.";

/// Read the market note on one topic. The topics are: tubeless tyres, gravel bikes, chain wax.
#[rig_tool]
fn search_notes(
    /// The topic to look up.
    topic: String,
) -> Result<&'static str, ToolExecutionError> {
    Ok(match topic.to_lowercase().as_str() {
        "tubeless tyres" => "Tubeless tyres grew 40% in sales this year, led by gravel riders.",
        "gravel bikes" => "Gravel bikes are now the fastest-growing category in Europe.",
        "chain wax" => "Chain wax lasts longer than oil, but takes more time to apply.",
        _ => "Nothing found.",
    })
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let service = OpenAIConfig::new("unused").with_base_url(args.next().ok_or("give an address")?);
    let agent = AgentBuilder::new(service.client().chat("scripted"));
    let agent = Arc::new(agent.preamble(INSTRUCTIONS).tool(SearchNotes).build());

    let Some(count) = args.next() else {
        let mut events = agent.prompt(QUESTION).stream();
        while let Some(event) = events.try_next().await? {
            if let StreamAssistantItem(Item::Event(StreamEvent::Text { text, .. })) = event {
                println!("{text}\t{}", UNIX_EPOCH.elapsed()?.as_nanos());
            }
        }
        return Ok(());
    };
    let mut runs = JoinSet::new();
    for _ in 0..count.parse()? {
        let agent = agent.clone();
        runs.spawn(async move { agent.prompt(QUESTION).max_turns(10).await });
    }
    while let Some(run) = runs.join_next().await {
        println!("{}", run??.output());
    }
    Ok(())
}
