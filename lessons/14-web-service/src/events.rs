//! A turn as it happens, sent to the customer as server-sent events.

use std::{convert::Infallible, time::Duration};

use agent_loop::Update;
use axum::{
    http::StatusCode,
    response::{IntoResponse, Response, Sse, sse::Event},
};
use futures::{StreamExt, stream};
use serde_json::json;
use tokio::{sync::mpsc::UnboundedReceiver, time::timeout};
use tokio_util::sync::DropGuard;

use crate::{
    problem::{Problem, Result},
    transcript::{html, progress},
};

/// A proxy closes a connection that is silent for long, so after this we send an empty comment.
const SILENCE: Duration = Duration::from_secs(15);

struct Events {
    conversation: String,
    updates: UnboundedReceiver<Update>,
    /// The reply so far, and how many bytes of it the customer has.
    reply: String,
    sent: usize,
    _stop: DropGuard,
}

/// The status is sent only with the first event, so 200 means that the message is in the store.
pub async fn respond(
    conversation: String,
    updates: UnboundedReceiver<Update>,
    stop: DropGuard,
) -> Result<Response> {
    let mut events = Events { conversation, updates, reply: String::new(), sent: 0, _stop: stop };
    let first = events.next().await.ok_or_else(|| Problem::internal("a turn panicked"))??;
    let rest = stream::unfold(events, async |mut events| {
        let next = match timeout(SILENCE, events.next()).await {
            Ok(next) => next?.unwrap_or_else(|problem| match problem.status {
                // Another request has taken the conversation over, and will answer this message too.
                StatusCode::CONFLICT => event("end", "unfinished"),
                _ => event("error", &problem.text),
            }),
            Err(_) => Event::default().comment(""),
        };
        Some((next, events))
    });
    let all = stream::iter([first]).chain(rest).map(Ok::<_, Infallible>);
    // Without this header, nginx holds the events back until it has a buffer full.
    Ok(([("x-accel-buffering", "no")], Sse::new(all)).into_response())
}

impl Events {
    /// Passes on what a customer may see. The other updates hold the tools' names and results.
    async fn next(&mut self) -> Option<Result<Event>> {
        loop {
            match self.updates.recv().await? {
                Update::Asking => {
                    (self.reply, self.sent) = Default::default();
                    return Some(Ok(event("saved", &self.conversation)));
                }
                Update::Text(piece) => self.reply += &piece,
                Update::Ended(run, Ok(())) => return Some(Ok(event("end", progress(&run)))),
                Update::Ended(_, Err(error)) => return Some(Err(error.into())),
                _ => {}
            }
            // A weak model may write a call as text, which the loop will send back.
            let may_be_a_call = self.reply.trim_start().starts_with(['{', '[', '<']);
            // Markdown is rendered whole, so the longer a reply grows, the less often it is sent.
            if !may_be_a_call && self.reply.len() > self.sent + self.sent / 64 {
                self.sent = self.reply.len();
                return Some(Ok(event("reply", &html(&self.reply))));
            }
        }
    }
}

/// As JSON, a model's text is one line, so it cannot start an event of its own.
fn event(name: &str, data: &str) -> Event {
    Event::default().event(name).data(json!(data).to_string())
}
