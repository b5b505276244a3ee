//! `summarised_chat URL [plain]`: fifteen turns in a small context window, with or without a
//! summary. The last question asks for a fact from the first.

use std::time::Duration;

use agent_loop::{Agent, Budget, Event, Model, Summarise};
use agent_tools::http::Http;

const FIRST: &str = "Hello. My shop is called Spoke Easy, and it is in York.";
const LAST: &str = "What is my shop called, and where is it?";
const PARTS: &str = "chain saddle brake tyre bell pedal stand helmet pump lock lamp rack mudguard";

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let http = Http::live().with_timeout(Duration::from_secs(900));
    let model = Model::at(&http, &args.next().ok_or("give a server's address")?, "default");
    let model = model.with_context_tokens(600).with_temperature(0.0);
    let mut agent = Agent::new(model, "Answer in one short sentence.", [])
        .with_budget(Budget { time: Duration::from_secs(1_800), ..Budget::default() })
        .with_observer(|event| match event {
            Event::Asking { messages, .. } => println!("  ({} messages sent)", messages.len()),
            Event::HookAsked { text, .. } => println!("  (summary: {text:?})"),
            _ => {}
        });
    if args.next().is_none() {
        agent = agent.with_hook(Summarise::default());
    }

    let questions = PARTS.split(' ').map(|part| format!("What is a bicycle {part} for?"));
    let mut run = agent.start();
    for question in [FIRST.into()].into_iter().chain(questions).chain([LAST.into()]) {
        println!("> {question}");
        agent.say(&mut run, &question).await?;
        println!("{:?}", run.answer().ok_or_else(|| run.stop.to_string())?);
    }
    Ok(())
}
