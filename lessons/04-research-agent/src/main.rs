//! Lesson 4: an agent is a model, some tools and a loop.

use agent_loop::{Agent, Model, Provider, ToolChoice};
use agent_tools::{Notes, http::Http, printable, search_notes};

pub const INSTRUCTIONS: &str = "You are a research analyst. Search the notes before you answer, \
    base every claim on them, and answer in three sentences at most. \
    Include the numbers and percentages from the notes.";

const NOTES: &str = "topic,note
gravel bikes,Gravel bikes are now the fastest-growing category in Europe.
chain wax,Chain wax lasts longer than oil but takes more time to apply.";

pub fn agent(model: Model, notes: Notes) -> Agent {
    // The topics are in the tool's description too. A small model that reads them twice is more
    // likely to spell one exactly.
    let topics: Vec<_> = notes.topics().take(50).map(|topic| format!("\"{topic}\"")).collect();
    let instructions = format!("{INSTRUCTIONS} The topics are {}.", topics.join(", "));
    // This asks the server to make the first step a call. Some servers ignore it.
    Agent::new(model, instructions, [search_notes(notes)]).with_tool_choice(ToolChoice::Required)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let model = Model::new(&Http::live(), Provider::from_env());
    let agent = agent(model, Notes::parse(NOTES)?);

    let run = agent.run("Is chain wax worth stocking?").await?;

    let Some(answer) = run.answer() else { anyhow::bail!("no answer: {}", run.stop) };
    println!("{}", printable(answer));
    println!("Searches: {}", run.calls_to("search_notes"));
    Ok(())
}
