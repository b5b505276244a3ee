//! Times a page of open actions among 20,000 runs, of which 2,000 have one. Give it a new SQLite
//! file, or the address of an empty MongoDB database.

use std::time::Instant;

use agent_loop::{Agent, Model, Record, Reply, RunStore, Runs, StoreError, Toolbox};
use agent_stores::{Mongo, Sqlite};
use agent_tools::ask_user;

#[tokio::main]
async fn main() -> Result<(), StoreError> {
    let place = std::env::args().nth(1).ok_or("name a SQLite file or a MongoDB address")?;
    if place.contains("://") {
        time(Mongo::connect(&place).await?).await
    } else {
        time(Sqlite::open(place)?).await
    }
}

async fn time(store: impl RunStore + 'static) -> Result<(), StoreError> {
    let mut records = Vec::new();
    for reply in [Reply::call("ask_user", r#"{"question": "Which order?"}"#), Reply::text("Done.")]
    {
        let tools = Toolbox::from([ask_user()]).with_deferred_approval();
        let agent = Agent::new(Model::from_fn(move |_| Ok(reply.clone())), "Help.", tools);
        let run = agent.run(&"Please refund it. ".repeat(200)).await?;
        records.push(Record::read("", serde_json::to_string(&run)?));
    }
    for number in 0..20_000 {
        store.save(&format!("{number:05}"), &records[usize::from(number % 10 != 0)], None).await?;
    }

    let (runs, mut after, mut times) = (Runs::new(store), None, Vec::new());
    for _ in 0..2_000 / Runs::PAGE {
        let started = Instant::now();
        let mut page = runs.open_actions(after.as_deref()).await?;
        times.push(started.elapsed());
        assert_eq!(page.len(), Runs::PAGE);
        after = page.pop().map(|last| last.name);
    }
    times.sort();
    println!(
        "{} pages: median {:.1?}, slowest {:.1?}",
        times.len(),
        times[times.len() / 2],
        times[times.len() - 1]
    );
    Ok(())
}
