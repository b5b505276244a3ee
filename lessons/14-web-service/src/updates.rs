//! A turn as it happens, sent to the customer as server-sent events.

use std::{convert::Infallible, time::Duration};

use agent_loop::Event;
use axum::response::{IntoResponse, Response, Sse, sse};
use futures::{StreamExt, stream};
use serde_json::json;
use tokio::{
    sync::mpsc::{UnboundedReceiver, UnboundedSender},
    time::timeout,
};
use tokio_util::sync::DropGuard;

use super::{
    problem::{Problem, Result, log},
    transcript::Progress,
};

/// A proxy closes a connection that is silent for long, so after this we send an empty comment.
const SILENCE: Duration = Duration::from_secs(15);

pub enum Update {
    /// The model is being asked. Everything before this has been saved.
    Step(usize),
    Text(String),
    Call(String),
    End(Progress),
    Error(Problem),
}

/// Passes on what a customer may see. Other events hold the system prompt and the tools' results.
pub fn observer(sender: UnboundedSender<Update>) -> impl Fn(Event<'_>) + Send + Sync {
    move |event| {
        // Sending fails only if the customer has gone.
        let _ = sender.send(match event {
            Event::Asking { step, .. } => Update::Step(step),
            Event::Text(piece) => Update::Text(piece.into()),
            Event::Calling(call) => Update::Call(call.name.clone()),
            Event::Notice(notice) => return log(notice),
            _ => return,
        });
    }
}

/// Streams the updates. The status is sent only after the turn's first save, so 200 means that the
/// message is in the store.
pub async fn respond(mut updates: UnboundedReceiver<Update>, guard: DropGuard) -> Result<Response> {
    let first = loop {
        match updates.recv().await {
            Some(Update::Error(problem)) => return Err(problem),
            // An action that a crash cut short is finished before the message is saved.
            Some(Update::Call(_)) => {}
            Some(update) => break update.into_event(),
            None => return Err(Problem::internal("a turn panicked")),
        }
    };
    let rest = stream::unfold((updates, guard), |(mut updates, guard)| async move {
        let event = match timeout(SILENCE, updates.recv()).await {
            Ok(update) => update?.into_event(),
            Err(_) => sse::Event::default().comment(""),
        };
        Some((event, (updates, guard)))
    });
    Ok(Sse::new(stream::iter([first]).chain(rest).map(Ok::<_, Infallible>)).into_response())
}

impl Update {
    fn into_event(self) -> sse::Event {
        let (name, data) = match self {
            Self::Step(step) => ("step", json!(step)),
            Self::Text(piece) => ("text", json!(piece)),
            Self::Call(tool) => ("call", json!(tool)),
            Self::End(progress) => ("end", json!(progress)),
            Self::Error(problem) => ("error", json!(problem.text)),
        };
        // As JSON, a model's text is one line, so it cannot start an event of its own.
        sse::Event::default().event(name).data(data.to_string())
    }
}
