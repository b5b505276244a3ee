//! The code that docs/applications.md quotes, where no lesson has it as briefly.

mod analyst;
mod hooks;

use std::sync::{Arc, Mutex};

use agent_kit::tools::{Notes, Tool, search_notes, tool};
use agent_kit::{
    Agent, CallKey, Message, Model, Reply, Run, Runs, StoreError, Toolbox, Verdict, keep_within,
};
use agent_mcp::{Client, Server};
use agent_stores::Sqlite;
use anyhow::Result;
use rusqlite::Connection;

fn notes() -> Tool {
    search_notes(Notes::parse("topic,note\nbells,In spring.").unwrap())
}

/// A model that makes one call, and answers with its result.
fn calling(tool: &'static str, arguments: &'static str) -> Model {
    Model::from_fn(move |request| match request.messages.last() {
        Some(Message::Tool(_, result)) => Ok(Reply::text(result)),
        _ => Ok(Reply::call(tool, arguments)),
    })
}

fn reading_notes() -> Model {
    calling("search_notes", r#"{"topic": "bells"}"#)
}

#[tokio::test]
async fn a_conversation_is_picked_up_from_its_store() -> Result<(), StoreError> {
    let folder = tempfile::tempdir()?;
    let (file, agent) =
        (folder.path().join("runs.sqlite"), Agent::new(reading_notes(), "", [notes()]));
    let runs = Runs::new(Sqlite::open(file)?);
    for message in ["When do bells sell?", "Are you sure?"] {
        let mut run = runs.open(&agent, "ticket-17").await?; // New, or as it was last saved.
        agent.say(&mut run, message).await?; // It is saved at every step, and after an error.
    }
    assert_eq!(runs.open(&agent, "ticket-17").await?.calls_to("search_notes"), 2);
    Ok(())
}

#[tokio::test]
async fn a_view_limits_what_is_sent_and_not_what_is_kept() -> Result<()> {
    let model = Model::from_fn(|request| Ok(Reply::text(request.messages.len().to_string())));
    let agent = Agent::new(model, "Help.", []).with_view(keep_within(4_000));
    let mut run = agent.start();
    for _ in 0..3 {
        agent.say(&mut run, &"word ".repeat(2_000)).await?;
    }
    assert_eq!((run.answer(), run.messages.len()), (Some("2"), 7));
    Ok(())
}

/// Send a voucher.
#[tool(action, idempotent)]
fn send_voucher(#[state] db: &Arc<Mutex<Connection>>, #[context] key: &CallKey) -> Result<String> {
    let sql = "INSERT INTO vouchers (call_key) VALUES (?) ON CONFLICT (call_key) DO NOTHING";
    db.lock().unwrap().execute(sql, [key.to_string()])?;
    Ok("Sent.".into())
}

#[tokio::test]
async fn an_idempotent_action_takes_effect_once_even_from_two_copies_of_a_run() -> Result<()> {
    let db = Connection::open_in_memory()?;
    db.execute_batch("CREATE TABLE vouchers (call_key TEXT UNIQUE)")?;
    let db = Arc::new(Mutex::new(db));
    let toolbox = Toolbox::from([send_voucher(db.clone())]).with_deferred_approval();
    let agent = Agent::new(calling("send_voucher", "{}"), "Help.", toolbox);
    let stored = serde_json::to_string(&agent.run("Send one.").await?)?;

    for _ in 0..2 {
        let mut run: Run = serde_json::from_str(&stored)?;
        for action in run.waiting() {
            run.decide(&action.id, Verdict::Approve)?;
        }
        agent.resume(&mut run).await?;
        assert_eq!(run.answer(), Some("Sent."));
    }
    let count = "SELECT count(*) FROM vouchers";
    assert_eq!(db.lock().unwrap().query_row(count, [], |row| row.get(0)), Ok(1));
    Ok(())
}

#[tokio::test]
async fn an_agent_is_another_agents_tool() -> Result<()> {
    let (small_model, model) = (reading_notes(), calling("ask_reader", r#"{"task": "Bells?"}"#));
    let reader = Agent::new(small_model, "Answer from the notes.", [notes()]);
    let lead =
        Agent::new(model, "Advise.", [reader.into_tool("ask_reader", "Ask about the notes.")]);
    assert_eq!(lead.run("When do bells sell?").await?.answer(), Some("In spring."));
    Ok(())
}

#[tokio::test]
async fn a_servers_tools_become_an_agents() -> Result<()> {
    let (ours, theirs) = tokio::io::duplex(4096);
    tokio::spawn(Server::new([notes()]).serve_on(theirs));
    let (client, model) = (Client::stream(ours), reading_notes());
    let tools = client.read_only(["search_notes"]).tools().await?;
    let agent = Agent::new(model, "Help.", Toolbox::from(tools).with_deferred_approval());
    assert_eq!(agent.run("When do bells sell?").await?.answer(), Some("In spring."));
    Ok(())
}
