//! A turn that is watched, steered and stopped from outside.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use futures::Stream;
use serde_json::Value;
use tokio::sync::{mpsc, watch};
use tracing::Instrument;

use crate::{Agent, Called, Error, Event, Notice, Run, Stop, ToolCall};

/// An owned [`Event`], from [`Agent::stream`]. A sub-agent's events are left out.
#[derive(Debug)]
#[non_exhaustive]
pub enum Update {
    /// The run has been saved, and the model is about to be asked.
    Asking,
    /// As [`Event::Text`].
    Text(String),
    /// As [`Event::PartialAnswer`].
    PartialAnswer(Value),
    /// As [`Event::Calling`].
    Calling(ToolCall),
    /// As [`Event::Called`].
    Called(Box<Called>),
    /// As [`Event::Withdrawn`].
    Withdrawn(String),
    /// As [`Event::Notice`].
    Notice(Notice),
    /// The last update: the run, which has been saved, and how the work on it ended.
    Ended(Box<Run>, Result<(), Error>),
}

/// The [`Update`]s of a turn. Dropping this stops the turn.
pub struct Updates {
    receiver: mpsc::UnboundedReceiver<Update>,
    remote: Remote,
}

/// Steers or stops a turn from another task.
#[derive(Clone, Default)]
pub struct Remote(watch::Sender<Signals>);

#[derive(Default)]
struct Signals {
    inbox: Vec<String>,
    is_stopped: bool,
    is_acting: bool,
    is_over: bool,
}

impl Agent {
    /// As [`Agent::say`], or with no text [`Agent::resume`], in a task of its own and with the
    /// model's replies streamed.
    pub fn stream(&self, mut run: Run, text: Option<&str>) -> Updates {
        let ((sender, receiver), remote) = (mpsc::unbounded_channel(), Remote::default());
        let (updates, inbox, mut text) = (sender.clone(), remote.clone(), text.map(str::to_owned));
        let model = self.model.clone().with_streaming();
        let agent = Self { model, remote: Some(remote.clone()), ..self.clone() };
        let agent =
            agent.with_observer(move |event| _ = Update::of(event).map(|it| updates.send(it)));
        let work = async move {
            loop {
                let outcome = match &text {
                    Some(text) => agent.say(&mut run, text).await,
                    None => agent.resume(&mut run).await,
                };
                // A message that came too late for the last step starts a turn of its own.
                text = inbox.take_or_close();
                if text.is_none() {
                    let _ = sender.send(Update::Ended(run.into(), outcome));
                    return;
                }
            }
        };
        tokio::spawn(work.in_current_span());
        Updates { receiver, remote }
    }

    /// Ends when the turn has been stopped, and no action is running.
    pub(super) async fn until_stopped(&self) {
        match &self.remote {
            Some(Remote(signals)) => {
                drop(signals.subscribe().wait_for(|it| it.is_stopped && !it.is_acting).await)
            }
            None => std::future::pending().await,
        }
    }

    /// Holds off a stop for as long as the returned value lives, if the calls have effects.
    pub(super) fn begin_acting(&self, has_effects: bool) -> Result<Option<Acting>, Stop> {
        let Some(Remote(signals)) = &self.remote else { return Ok(None) };
        if signals.borrow().is_stopped {
            return Err(Stop::Cancelled);
        }
        signals.send_modify(|it| it.is_acting = has_effects);
        Ok(Some(Acting(signals.clone())))
    }
}

pub(super) struct Acting(watch::Sender<Signals>);

impl Drop for Acting {
    fn drop(&mut self) {
        self.0.send_modify(|it| it.is_acting = false);
    }
}

impl Remote {
    /// Adds a message from the user, which the model reads at its next step. Gives `false`, and
    /// adds nothing, if the work has ended.
    pub fn say(&self, text: &str) -> bool {
        self.0.send_if_modified(|it| {
            it.inbox.extend((!it.is_over).then(|| text.into()));
            !it.is_over
        })
    }

    /// Ends the turn with [`Stop::Cancelled`], and keeps what the model has written. An action
    /// that is running finishes first.
    pub fn stop(&self) {
        self.0.send_modify(|it| it.is_stopped = true);
    }

    pub(super) fn take_messages(&self) -> Vec<String> {
        let mut messages = Vec::new();
        self.0.send_modify(|it| messages.append(&mut it.inbox));
        messages
    }

    fn take_or_close(&self) -> Option<String> {
        let mut message = None;
        self.0.send_modify(|it| match it.inbox.is_empty() {
            true => it.is_over = true,
            false => message = Some(it.inbox.remove(0)),
        });
        message
    }
}

impl Update {
    fn of(event: Event<'_>) -> Option<Self> {
        Some(match event {
            Event::Asking { .. } => Self::Asking,
            Event::Text(text) => Self::Text(text.into()),
            Event::PartialAnswer(answer) => Self::PartialAnswer(answer.clone()),
            Event::Calling(call) => Self::Calling(call.clone()),
            Event::Called(called) => Self::Called(called.clone().into()),
            Event::Withdrawn(text) => Self::Withdrawn(text.into()),
            Event::Notice(notice) => Self::Notice(notice.clone()),
            _ => return None,
        })
    }
}

impl Updates {
    /// A handle on this turn.
    pub fn remote(&self) -> Remote {
        self.remote.clone()
    }

    /// The next update, for a program that does not use the `futures` crate.
    pub async fn recv(&mut self) -> Option<Update> {
        self.receiver.recv().await
    }
}

impl Stream for Updates {
    type Item = Update;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Update>> {
        self.receiver.poll_recv(context)
    }
}

impl Drop for Updates {
    fn drop(&mut self) {
        self.remote.stop();
    }
}
