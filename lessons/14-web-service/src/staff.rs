//! What the staff can do: list every customer's open actions, read what led to one, and decide it.

use agent_loop::{Action, Listed, Run, RunError, Update, Verdict};
use axum::{
    extract::{Path, Query, State},
    http::StatusCode,
};
use serde::Deserialize;
use serde_json::{Value, json};
use support_desk::{
    orders::Customer,
    refund::{Refund, settle},
};

use crate::{
    access::Staff,
    desk::Desk,
    json::Json,
    limits::check_text,
    paging::{Page, Start},
    problem::{Problem, Result},
    transcript::Transcript,
};

#[derive(Deserialize)]
pub struct Decision {
    conversation: String,
    id: String,
    #[serde(flatten)]
    choice: Choice,
}

/// The customer and the model both read a `note`.
#[derive(Deserialize)]
#[serde(tag = "choice", rename_all = "snake_case")]
enum Choice {
    Approve,
    Lower { rupees: u32 },
    Refuse { note: String },
    Answer { note: String },
    Retry,
    Settle { note: String },
}

pub async fn list(
    State(desk): State<Desk>,
    _: Staff,
    Query(start): Query<Start>,
) -> Result<Json<Page<Value>>> {
    let runs = desk.runs.open_actions(start.after.as_deref()).await?;
    Ok(Json(Page::of(runs, |run| cards(&desk, run))))
}

fn cards(desk: &Desk, run: Listed) -> Vec<Value> {
    match (run.problem, desk.orders.customer_of(run.owner.as_deref())) {
        (Some(problem), _) => vec![json!({"conversation": run.name, "problem": problem})],
        (None, Some(Customer(id))) => Vec::from_iter(run.open_actions.into_iter().map(
            |action| json!({"conversation": run.name, "customer": id, "action": shown(action)}),
        )),
        // The store may hold another program's runs too.
        (None, None) => Vec::new(),
    }
}

fn shown(Action { id, preview, state, is_question, note, .. }: Action) -> Value {
    json!({"id": id, "text": preview, "state": state, "is_question": is_question, "note": note})
}

pub async fn read(
    State(desk): State<Desk>,
    _: Staff,
    Path(name): Path<String>,
) -> Result<Json<Transcript>> {
    Ok(Json(Transcript::of(&desk.load(&name).await?.1)))
}

/// Replies with the action as soon as its outcome is saved. The model tells the customer afterwards.
pub async fn decide(
    State(desk): State<Desk>,
    _: Staff,
    Json(Decision { conversation, id, choice }): Json<Decision>,
) -> Result<Json<Value>> {
    let (customer, mut run) = desk.load(&conversation).await?;
    if let Choice::Refuse { note } | Choice::Answer { note } | Choice::Settle { note } = &choice {
        check_text(note)?;
    }
    match choice {
        Choice::Approve => run.decide(&id, Verdict::Approve)?,
        Choice::Lower { rupees } => run.decide(&id, lowered(&run, &id, rupees)?)?,
        Choice::Refuse { note } => run.decide(&id, Verdict::Refuse(note))?,
        Choice::Answer { note } => run.decide(&id, Verdict::Answer(note))?,
        Choice::Retry => run.retry(&id)?,
        Choice::Settle { note } => {
            settle(&mut run, &desk.orders, &id, &note).await.map_err(|error| {
                // Only the staff read this, and it says what to do.
                Problem::new(StatusCode::CONFLICT, format!("{error:#}"))
            })?
        }
    }

    // New terms change an action's id only after the `@`.
    let is_it = |action: &Action| action.id.split('@').next() == id.split('@').next();
    let mut updates = desk.take_turn(customer, run, None, desk.shutdown.clone());
    while let Some(update) = updates.recv().await {
        match update {
            Update::Called(called) if called.action.as_ref().is_some_and(is_it) => break,
            Update::Asking => break,
            Update::Ended(_, outcome) => outcome?,
            _ => {}
        }
    }
    let action = desk.load(&conversation).await?.1.actions().into_iter().find(is_it);
    Ok(Json(shown(action.ok_or(RunError::NotWaiting(id))?)))
}

/// The same refund for a smaller amount, which then waits for approval.
fn lowered(run: &Run, id: &str, rupees: u32) -> Result<Verdict> {
    let action = run.waiting().into_iter().find(|action| action.id == id);
    let Action { mut arguments, terms, .. } = action.ok_or(RunError::NotWaiting(id.into()))?;
    let is_lower = |refund: Refund| rupees > 0 && u64::from(rupees) * 100 < refund.paise;
    if !serde_json::from_value(terms.unwrap_or_default()).is_ok_and(is_lower) {
        let text = "Give a whole number of rupees, above 0 and below the refund that is shown.";
        return Err(Problem::new(StatusCode::BAD_REQUEST, text));
    }
    arguments["rupees"] = rupees.into();
    Ok(Verdict::Edit(arguments))
}
