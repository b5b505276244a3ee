//! A data analyst over SQLite. Each number is one thing that such a program needs.

use std::sync::{Arc, Mutex};

use agent_eval::{Case, Graders};
use agent_kit::{Update, Updates, Usage, prelude::*, tools::ask_user};
use agent_stores::Sqlite;
use anyhow::{Result, bail};
use futures::StreamExt;
use rusqlite::{Connection, types::Value as Cell};
use serde_json::json;

type Database = Arc<Mutex<Connection>>;

struct User {
    may_write: bool,
}

#[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
struct Finding {
    text: String,
}

// 1. A result of any size. The model reads it a page at a time.

/// Run a query, and get the first column of each row.
#[tool]
fn query(
    #[state] db: &Database,
    /** A SELECT. */
    sql: String,
) -> Result<String> {
    let db = db.lock().unwrap();
    let mut select = db.prepare(&sql)?;
    anyhow::ensure!(select.readonly(), "this tool only reads.");
    let rows = select.query_map([], |row| Ok(format!("{:?}\n", row.get::<_, Cell>(0)?)))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

// 2. A change that needs approval.

/// Change the data.
#[tool(action)]
fn change(
    #[state] db: &Database,
    /** One statement. */
    sql: String,
) -> Result<usize> {
    Ok(db.lock().unwrap().execute(&sql, [])?)
}

// 3. A tool for some users only.

fn analyst(model: Model, db: &Database, user: User) -> Agent {
    let tools = Toolbox::from([query(db.clone()), ask_user()]).with_deferred_approval();
    let may_write = |turn: &Turn<'_>| turn.context().get::<User>().is_some_and(|it| it.may_write);
    let agent = Agent::new(model, "Answer from the database.", tools).with_context(user);
    agent.with_tool_when(change(db.clone()), may_write).answering::<Finding>()
}

// 4. The approver changes the arguments.

async fn approve_instead(agent: &Agent, run: &mut Run, id: &str, sql: &str) -> Result<()> {
    run.decide(id, Verdict::Edit(json!({"sql": sql})))?;
    Ok(agent.resume(run).await?)
}

// 5. The user answers a question, later and in another process.

async fn answer(runs: &Runs, agent: &Agent, name: &str, id: &str, text: &str) -> Result<Run> {
    let mut run = runs.open_for("ann", agent, name).await?;
    run.decide(id, Verdict::Answer(text.into()))?;
    agent.resume(&mut run).await?;
    Ok(run)
}

// 6. A turn as a stream, with a last event.

async fn watch(mut updates: Updates, mut show: impl FnMut(Update)) -> Result<Run> {
    while let Some(update) = updates.next().await {
        match update {
            Update::Ended(run, outcome) => return Ok(outcome.map(|()| *run)?),
            update => show(update),
        }
    }
    bail!("the turn panicked")
}

// 7. A typed answer, while it is being written.

fn text_so_far(update: &Update) -> Option<&str> {
    let Update::PartialAnswer(finding) = update else { return None };
    finding["text"].as_str()
}

// 8. A message while it works, and 9. a stop.

fn on_input(updates: &Updates, line: &str) {
    match line {
        "stop" => updates.remote().stop(),
        _ => assert!(updates.remote().say(line), "the turn has ended: start another"),
    }
}

// 10. A type from a text, with no agent.

async fn headline(model: &Model, report: &str) -> Result<Finding> {
    Ok(model.extract("Give the report's main finding.", report).await?)
}

// 11. A limit on money.

fn thrifty(model: Model, db: &Database) -> Agent {
    let agent = analyst(model.with_price(0.15, 0.60), db, User { may_write: false });
    agent.with_budget(Budget { cost: 0.02, ..Budget::default() })
}

// 12. A grader that has to wait.

fn graders(model: Model) -> Graders {
    Graders::standard().with_async("has a finding", move |_, run: &Run| {
        let (model, answer) = (model.clone(), run.answer().unwrap_or_default().to_owned());
        async move { headline(&model, &answer).await.map(drop).map_err(|error| error.to_string()) }
    })
}

// 13. A user's conversations are listed, and deleted for good.

async fn forget(runs: &Runs, owner: &str) -> Result<()> {
    while let page @ [_, ..] = &runs.owned_by(owner, None).await?[..] {
        for conversation in page {
            runs.delete(&conversation.name).await?;
        }
    }
    Ok(())
}

fn sales() -> Database {
    let db = Connection::open_in_memory().unwrap();
    let rows = "CREATE TABLE sales AS WITH RECURSIVE n (id) AS
                (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT 50000) SELECT id FROM n";
    db.execute_batch(rows).unwrap();
    Arc::new(db.into())
}

/// The user's message names a call. Whatever else the model reads last is its finding.
fn model() -> Model {
    Model::from_fn(|request| {
        let last = request.messages.last().unwrap();
        let mut reply = match (last, last.text().unwrap().split_once(" {")) {
            (Message::User(_), Some((tool, rest))) => Reply::call(tool, format!("{{{rest}")),
            _ => Reply::call("final_answer", json!({"text": last.text()})),
        };
        reply.calls.iter().for_each(|call| request.show_call(&call.name, &call.arguments));
        reply.usage = Some(Usage::new(200_000, 10));
        Ok(reply)
    })
}

fn finding(run: &Run) -> String {
    run.answer_as::<Finding>().unwrap().unwrap().text
}

const DELETE_ALL: &str = r#"change {"sql": "DELETE FROM sales"}"#;

#[tokio::test]
async fn a_reader_pages_through_rows_and_cannot_write() -> Result<()> {
    let agent = analyst(model(), &sales(), User { may_write: false });
    let mut run = agent.run(r#"query {"sql": "SELECT id FROM sales"}"#).await?;
    assert!(finding(&run).contains("has 50000 lines"));
    agent.say(&mut run, r#"read_more {"call": "call_1", "from": 738879}"#).await?;
    assert_eq!(finding(&run), "Integer(50000)\n");
    agent.say(&mut run, DELETE_ALL).await?;
    assert!(finding(&run).contains("no tool named"));
    Ok(())
}

#[tokio::test]
async fn the_approver_narrows_a_change() -> Result<()> {
    let agent = analyst(model(), &sales(), User { may_write: true });
    let mut run = agent.run(DELETE_ALL).await?;
    approve_instead(&agent, &mut run, "call_1", "DELETE FROM sales WHERE id <= 3").await?;
    assert_eq!(run.tool_calls[0].result.as_deref(), Ok("3"));
    Ok(())
}

#[tokio::test]
async fn a_question_waits_in_the_store_until_the_user_is_forgotten() -> Result<()> {
    let (folder, agent) =
        (tempfile::tempdir()?, analyst(model(), &sales(), User { may_write: false }));
    let process = || Runs::new(Sqlite::open(folder.path().join("runs.sqlite")).unwrap());
    let mut run = process().open_for("ann", &agent, "first").await?;
    agent.say(&mut run, r#"ask_user {"question": "Which year?"}"#).await?;

    let id = &process().open_actions(None).await?[0].open_actions[0].id;
    assert_eq!(finding(&answer(&process(), &agent, "first", id, "2024.").await?), "2024.");
    forget(&process(), "ann").await?;
    assert!(process().load("first").await?.is_none());
    Ok(())
}

#[tokio::test]
async fn a_turn_is_watched_steered_and_stopped() -> Result<()> {
    let (agent, mut shown) = (analyst(model(), &sales(), User { may_write: false }), String::new());
    let updates = agent.stream(agent.start(), Some("How are sales?"));
    on_input(&updates, "Only this year's.");
    let run = watch(updates, |update| shown.extend(text_so_far(&update))).await?;
    assert_eq!([shown, finding(&run)], ["Only this year's."; 2]);

    let updates = agent.stream(run, Some("And last year's?"));
    on_input(&updates, "stop");
    assert_eq!(watch(updates, drop).await?.stop, Stop::Cancelled);
    Ok(())
}

#[tokio::test]
async fn a_turn_stops_at_its_cost_and_is_graded_by_a_model() -> Result<()> {
    let run = thrifty(model(), &sales()).run(r#"query {"sql": "SELECT 1"}"#).await?;
    assert_eq!((run.stop.code(), run.spent.usage.requests), ("max_cost", 1));

    let case = &Case::parse_all(r#"{"version": 1, "cases": [{"id": "a", "question": "Up?"}]}"#)?[0];
    let silent = Model::from_fn(|_| Ok(Reply::text("No.")));
    for (judge, fails) in [(model(), false), (silent, true)] {
        let graded = graders(judge).grade_async(case, &run).await;
        assert_eq!(graded.failures.contains_key("has a finding"), fails);
    }
    Ok(())
}
