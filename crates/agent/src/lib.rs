//! A short tool-calling loop, and what an application needs around it.
//!
//! An [`Agent`] is a [`Model`], instructions (the system prompt), a [`Toolbox`] and a [`Budget`].
//! It asks the model, runs the tools that the model asks for, and goes round again until there is a
//! reason to [`Stop`]. The model's mistakes go back to the model. A service's failure is an
//! [`Error`]. The conversation is a [`Run`], which the caller owns.
//!
//! ```
//! use agent_loop::{Agent, Model, Provider};
//! use agent_tools::{Notes, http::{Http, Tape}, search_notes};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! // `Http::live()` would ask Groq. This script stands in for it.
//! let http = Http::replay(Tape::parse(r#"{"version": 1, "kind": "scripted", "exchanges": [
//!     {"expect": {}, "reply": {"choices": [{"message": {"tool_calls": [
//!         {"function": {"name": "search_notes", "arguments": {"topic": "bells"}}}]}}]}},
//!     {"expect": {"results": ["in spring"]},
//!      "reply": {"choices": [{"message": {"content": "In spring."}}]}}
//! ]}"#)?);
//! let notes = Notes::parse("topic,note\nbells,Bells sell best in spring.")?;
//!
//! let model = Model::new(&http, Provider::Groq);
//! let agent = Agent::new(model, "Answer from the notes.", [search_notes(notes)]);
//! let run = agent.run("When do bells sell?").await?;
//!
//! assert_eq!(run.answer(), Some("In spring."));
//! assert_eq!(run.tool_calls.len(), 1);
//! # Ok(()) }
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Hold a conversation, and keep it | [`Agent::say`], [`Runs`] |
//! | Choose which messages the model is sent | [`Summarise`], [`Agent::with_view`] |
//! | Add a guardrail, or check an answer | [`Hook`] |
//! | Watch, steer and stop a turn | [`Agent::stream`] |
//! | Get an answer of your own type | [`Agent::answering`], [`Model::extract`] |
//! | Limit what a turn costs | [`Budget`], [`Model::with_price`] |
//! | Approve actions, now or later | [`Toolbox::with_approver`], [`Toolbox::with_deferred_approval`] |
//! | Deal with an action that failed | [`Run::open_actions`], [`Run::retry`], [`Run::settle`] |
//! | Give tools a value that the model cannot set | [`Agent::with_context`] |
//! | Make one agent another's tool | [`Agent::into_tool`] |
//! | Fall back to a second model, or wrap one | [`Model::or`], [`Model::wrap`] |
//! | Test with no network, or add a kind of model | [`Model::from_fn`], [`Backend`] |
//!
//! Turns, requests and calls are `tracing` spans, named by OpenTelemetry's GenAI conventions.

mod action;
mod agent;
mod delegate;
mod error;
#[cfg(feature = "langchain")]
mod langchain;
mod model;
mod run;
mod store;
mod turn;

pub use action::{
    Action, ActionState,
    approval::{Planned, Proposal, Verdict},
    toolbox::{IntoToolbox, ToolList, Toolbox},
};
pub use agent::Agent;
pub use agent_http::Error as ModelError;
pub use agent_tools::CallKey;
/// For implementing [`Hook`], [`RunStore`] and [`Backend`].
pub use async_trait::async_trait;
pub use error::{Cause, Error};
pub use model::{
    Api, Model, Provider, Wrapper,
    backend::{Backend, Finish, Reply, Request, Settings, ToolChoice},
    message::{About, Message, Reasoning, ToolCall},
    notice::Notice,
    usage::Usage,
};
pub use run::{called::Called, data::Run, stop::Stop, transcript::Said};
pub use store::{
    RunStore, StoreError, Which,
    error::RunError,
    files::Folder,
    record::{Listed, Record},
    runs::Runs,
};
pub use turn::{
    Turn,
    budget::{Budget, Limit, Spent},
    event::Event,
    hook::{Flow, Hook},
    stream::{Remote, Update, Updates},
    summarise::Summarise,
    trim::keep_within,
};
