//! Times the 10th and the 1,000th turn of a conversation that saves itself to SQLite, for
//! `cargo xtask bench saves`. Prints `name<TAB>number` lines.

use std::time::Instant;

use agent_loop::{Agent, Message, Model, Reply, Runs, StoreError};
use agent_stores::Sqlite;
use agent_tools::{Notes, search_notes};

#[tokio::main]
async fn main() -> Result<(), StoreError> {
    let model = Model::from_fn(|request| match request.messages.last() {
        Some(Message::Tool(_, note)) => Ok(Reply::text(note)),
        _ => Ok(Reply::call("search_notes", r#"{"topic": "bells"}"#)),
    });
    let notes = Notes::parse("topic,note\nbells,Brass bells sell best in spring.")?;
    let agent = Agent::new(model.with_context_tokens(8_192), "Help.", [search_notes(notes)]);
    let runs = Runs::new(Sqlite::open("runs.sqlite")?);

    let (mut run, mut times) = (runs.open(&agent, "long").await?, Vec::new());
    for _ in 0..1_005 {
        let started = Instant::now();
        agent.say(&mut run, "When do bells sell?").await?;
        times.push(started.elapsed().as_secs_f64() * 1000.0);
    }
    assert_eq!(run.calls_to("search_notes"), times.len());
    for turn in [10, 1_000] {
        let around = &mut times[turn - 5..turn + 4];
        around.sort_by(f64::total_cmp);
        println!("turn_{turn}_ms\t{}", around[4]);
    }
    Ok(())
}
