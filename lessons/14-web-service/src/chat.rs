//! What a customer can do.

use std::time::UNIX_EPOCH;

use agent_loop::Stop;
use axum::{
    extract::{Query, State},
    http::StatusCode,
    response::Response,
};
use serde_json::{Value, json};
use support_desk::orders::Customer;

use crate::{
    access::Own,
    desk::Desk,
    events,
    json::Json,
    limits::check_text,
    paging::{Page, Start},
    problem::{Problem, Result},
    transcript::Transcript,
};

#[derive(serde::Deserialize)]
pub struct Message {
    text: String,
}

pub async fn list(
    State(desk): State<Desk>,
    customer: Customer,
    Query(start): Query<Start>,
) -> Result<Json<Page<Value>>> {
    let runs =
        desk.runs.owned_by(&desk.orders.owner_name(customer), start.after.as_deref()).await?;
    Ok(Json(Page::of(runs, |run| [json!({"name": run.name, "title": run.title})])))
}

pub async fn read(conversation: Own) -> Json<Transcript> {
    Json(Transcript::of(&conversation.run))
}

pub async fn begin(
    State(desk): State<Desk>,
    customer: Customer,
    message: Json<Message>,
) -> Result<Response> {
    // A store lists runs by name, so the oldest come first. No name is used twice.
    let time = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    let name = format!("desk-{time:013}-{:08x}", rand::random::<u32>());
    let run =
        desk.runs.open_for(&desk.orders.owner_name(customer), &desk.agent(customer), &name).await?;
    say(State(desk), Own { customer, name, run }, message).await
}

pub async fn say(
    State(desk): State<Desk>,
    conversation: Own,
    Json(Message { text }): Json<Message>,
) -> Result<Response> {
    check_text(&text)?;
    stream_turn(&desk, conversation, Some(&text)).await
}

/// Continues a turn that was stopped, that broke off, or that used up its budget.
pub async fn resume(State(desk): State<Desk>, mut conversation: Own) -> Result<Response> {
    if matches!(conversation.run.stop, Stop::Spent(_)) {
        conversation.run.renew_budget();
    }
    stream_turn(&desk, conversation, None).await
}

async fn stream_turn(desk: &Desk, conversation: Own, text: Option<&str>) -> Result<Response> {
    let Own { customer, name, run } = conversation;
    desk.allowance.admit(customer).await?;
    let stop = desk.shutdown.child_token();
    let updates = desk.take_turn(customer, run, text, stop.clone());
    // The response owns this guard, which cancels `stop` when the connection closes.
    events::respond(name, updates, stop.drop_guard()).await
}

pub async fn delete(State(desk): State<Desk>, conversation: Own) -> Result<()> {
    if !conversation.run.open_actions().is_empty() {
        let text = "Our staff still have something to do here. You can delete it afterwards.";
        return Err(Problem::new(StatusCode::CONFLICT, text));
    }
    desk.runs.delete(&conversation.name).await?;
    Ok(())
}
