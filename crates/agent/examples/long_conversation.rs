//! Times a conversation of as many turns as its argument says, for `cargo xtask bench turns`.

use std::time::Instant;

use agent_loop::{Agent, Message, Model, Reply, keep_within};
use agent_tools::{Notes, search_notes};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let turns: usize = std::env::args().nth(1).ok_or("give a number of turns")?.parse()?;
    let model = Model::from_fn(|request| match request.messages.last() {
        Some(Message::Tool(_, note)) => Ok(Reply::text(note)),
        _ => Ok(Reply::call("search_notes", r#"{"topic": "bells"}"#)),
    });
    let notes = Notes::parse("topic,note\nbells,Brass bells sell best in spring.")?;
    let agent = Agent::new(model, "Help.", [search_notes(notes)]).with_view(keep_within(1_000));

    let (mut run, started) = (agent.start(), Instant::now());
    for _ in 0..turns {
        agent.say(&mut run, "When do bells sell?").await?;
    }
    assert_eq!(run.calls_to("search_notes"), turns);
    println!("ms\t{}", started.elapsed().as_secs_f64() * 1000.0);
    Ok(())
}
