//! What a customer can do. Each customer's conversations are numbered from 1.

use agent_loop::{Run, RunError};
use axum::{
    extract::{Path, State},
    http::StatusCode,
    response::Response,
};
use support_desk::orders::Customer;
use tokio::sync::mpsc;

use super::{
    desk::{Desk, name},
    json::Json,
    limits::{self, MAX_CONVERSATIONS},
    problem::{Problem, Result},
    transcript::{Progress, Transcript},
    updates::{self, Update},
};

#[derive(serde::Deserialize)]
pub struct Message {
    text: String,
}

/// Lists a title for each conversation: the start of its latest question.
pub async fn list(State(desk): State<Desk>, customer: Customer) -> Result<Json<Vec<String>>> {
    desk.list_rate.admit(customer)?;
    let mut titles = Vec::new();
    while let Some(run) = desk.runs.load(&name(customer, titles.len() as u32 + 1)).await? {
        titles.push(run.question().chars().take(60).collect());
    }
    Ok(Json(titles))
}

pub async fn read(
    State(desk): State<Desk>,
    customer: Customer,
    Path(number): Path<u32>,
) -> Result<Json<Transcript>> {
    Ok(Json(Transcript::of(&load(&desk, customer, number).await?)))
}

pub async fn say(
    State(desk): State<Desk>,
    customer: Customer,
    Path(number): Path<u32>,
    Json(Message { text }): Json<Message>,
) -> Result<Response> {
    limits::check_text(&text)?;
    let run = open(&desk, customer, number).await?;
    match Progress::of(&run) {
        Progress::Ended => take_turn(&desk, customer, run, Some(text)).await,
        Progress::Waiting => Err(RunError::AwaitingApproval.into()),
        Progress::Unfinished => Err(Problem::new(
            StatusCode::CONFLICT,
            "Your last message has no answer yet. Wait for it, or continue the conversation.",
        )),
    }
}

/// Continues a turn that a closed connection, a restart or an error has interrupted.
pub async fn resume(
    State(desk): State<Desk>,
    customer: Customer,
    Path(number): Path<u32>,
) -> Result<Response> {
    take_turn(&desk, customer, load(&desk, customer, number).await?, None).await
}

async fn take_turn(
    desk: &Desk,
    customer: Customer,
    mut run: Run,
    text: Option<String>,
) -> Result<Response> {
    desk.rate.admit(customer)?;
    let (sender, receiver) = mpsc::unbounded_channel();
    let stop = desk.shutdown.child_token();
    let agent = desk.agent(customer, stop.clone()).with_observer(updates::observer(sender.clone()));

    // A handler is dropped when its connection closes. A task is not, so an action can finish.
    desk.tasks.spawn(async move {
        let outcome = match text {
            Some(text) => agent.say(&mut run, &text).await,
            None => agent.resume(&mut run).await,
        };
        let _ = sender.send(match outcome {
            Ok(()) => Update::End(Progress::of(&run)),
            Err(error) => Update::Error(error.into()),
        });
    });
    // The response owns this guard, which cancels `stop` when it is dropped.
    updates::respond(receiver, stop.drop_guard()).await
}

async fn load(desk: &Desk, customer: Customer, number: u32) -> Result<Run> {
    let missing =
        || Problem::new(StatusCode::NOT_FOUND, format!("You have no conversation {number}."));
    desk.runs.load(&name(customer, number)).await?.ok_or_else(missing)
}

/// The conversation as it was last saved, or a new one if this is the next number.
async fn open(desk: &Desk, customer: Customer, number: u32) -> Result<Run> {
    if !(1..=MAX_CONVERSATIONS).contains(&number) {
        let limit = format!("Conversations go from 1 to {MAX_CONVERSATIONS}. Use one of those.");
        return Err(Problem::new(StatusCode::NOT_FOUND, limit));
    }
    let agent = desk.agent(customer, desk.shutdown.clone());
    let run = desk.runs.open(&agent, &name(customer, number)).await?;
    if run.question().is_empty() && number > 1 {
        load(desk, customer, number - 1).await?;
    }
    Ok(run)
}
