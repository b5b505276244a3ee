//! `load URL [RUNS]`: many runs at once, or one that is streamed, for `cargo xtask bench load`.

use std::{sync::Arc, time::UNIX_EPOCH};

use agent_loop::{Agent, Event, Model};
use agent_tools::{Notes, http::Http, search_notes};
use tokio::task::JoinSet;

const QUESTION: &str = "Which product line should a bike shop push next quarter, and why?";
const INSTRUCTIONS: &str = "You are a research analyst. Search the notes before you answer, \
    base every claim on them, and keep to three sentences.";
const NOTES: &str = r#"topic,note
tubeless tyres,"Tubeless tyres grew 40% in sales this year, led by gravel riders."
gravel bikes,Gravel bikes are now the fastest-growing category in Europe.
chain wax,"Chain wax lasts longer than oil, but takes more time to apply.""#;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let model = Model::at(&Http::live(), &args.next().ok_or("give an address")?, "scripted");
    let tools = [search_notes(Notes::parse(NOTES)?)];

    let Some(count) = args.next() else {
        let agent = Agent::new(model.with_streaming(), INSTRUCTIONS, tools);
        agent.with_observer(print_with_the_time).run(QUESTION).await?;
        return Ok(());
    };
    let (agent, mut runs) = (Arc::new(Agent::new(model, INSTRUCTIONS, tools)), JoinSet::new());
    for _ in 0..count.parse()? {
        let agent = agent.clone();
        runs.spawn(async move { agent.run(QUESTION).await });
    }
    while let Some(run) = runs.join_next().await {
        println!("{}", run??.answer().ok_or("a run has no answer")?);
    }
    Ok(())
}

fn print_with_the_time(event: Event<'_>) {
    if let Event::Text(text) = event {
        println!("{text}\t{}", UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos());
    }
}
