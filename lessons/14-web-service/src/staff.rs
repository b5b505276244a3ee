//! What the staff can do: list every customer's open actions, and decide them.

use agent_loop::{Action, ActionState, Cause, Verdict};
use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use support_desk::orders::Customer;

use super::{
    desk::{Desk, name, parse_name},
    json::Json,
    limits,
    problem::{Problem, Result, log},
    sign_in::Staff,
};

#[derive(Serialize)]
pub struct OpenAction {
    customer: u32,
    conversation: u32,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
pub struct Decision {
    customer: u32,
    conversation: u32,
    id: String,
    #[serde(flatten)]
    choice: Choice,
}

/// The model reads a `note`, and may tell the customer.
#[derive(Deserialize)]
#[serde(tag = "choice", rename_all = "snake_case")]
enum Choice {
    Approve,
    Refuse { note: String },
    Retry,
    Settle { note: String },
}

pub async fn list(State(desk): State<Desk>, _: Staff) -> Result<Json<Vec<OpenAction>>> {
    let mut open = Vec::new();
    for (name, run) in desk.runs.with_open_actions().await? {
        // The store may hold another program's runs too.
        let Some((customer, conversation)) = parse_name(&name) else { continue };
        let actions = run.open_actions().into_iter();
        open.extend(actions.map(|action| OpenAction { customer, conversation, action }));
    }
    Ok(Json(open))
}

/// Replies with the action's new state, once the customer's turn has gone as far as it can.
pub async fn decide(
    State(desk): State<Desk>,
    _: Staff,
    Json(Decision { customer, conversation, id, choice }): Json<Decision>,
) -> Result<Json<Option<ActionState>>> {
    let missing = || Problem::new(StatusCode::NOT_FOUND, "There is no such conversation.");
    let run = desk.runs.load(&name(Customer(customer), conversation)).await?;
    let mut run = run.ok_or_else(missing)?;
    if let Choice::Refuse { note } | Choice::Settle { note } = &choice {
        limits::check_text(note)?;
    }
    match choice {
        Choice::Approve => run.decide(&id, Verdict::Approve)?,
        Choice::Refuse { note } => run.decide(&id, Verdict::Refuse(note))?,
        Choice::Retry => run.retry(&id)?,
        Choice::Settle { note } => run.settle(&id, &note)?,
    }

    // Use a task, so that the customer still gets an answer if the staff's page is closed.
    let agent = desk.agent(Customer(customer), desk.shutdown.clone());
    let turn = desk.tasks.spawn(async move { (agent.resume(&mut run).await, run) });
    let (outcome, run) = turn.await.map_err(Problem::internal)?;
    let state = run.actions().into_iter().find(|action| action.id == id).map(|it| it.state);
    match outcome {
        Ok(()) => {}
        // The decision has taken effect, and only the model's answer is missing.
        Err(error)
            if state == Some(ActionState::Done) || matches!(error.cause, Cause::Model(_)) =>
        {
            log(error)
        }
        Err(error) => return Err(error.into()),
    }
    Ok(Json(state))
}
