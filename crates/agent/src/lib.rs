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
//! | Hold a conversation, and keep it | [`Agent::say`], [`Run::save`], [`Runs`] |
//! | Choose which messages the model is sent | [`Summarise`], [`Agent::with_view`] |
//! | Add a guardrail, or check an answer | [`Hook`] |
//! | Show a reply as it is written | [`Model::with_streaming`], [`Event::Text`] |
//! | Get an answer of your own type | [`Agent::answering`] |
//! | Approve actions, now or later | [`Toolbox::with_approver`], [`Toolbox::with_deferred_approval`] |
//! | Deal with an action that failed | [`Run::open_actions`], [`Run::retry`], [`Run::settle`] |
//! | Give tools a value that the model cannot set | [`Agent::with_context`] |
//! | Make one agent another's tool | [`Agent::into_tool`] |
//! | Fall back to a second model, or wrap one | [`Model::or`], [`Model::wrap`] |
//! | Test with no network, or add a kind of model | [`Model::from_fn`], [`Backend`] |
//!
//! Turns, requests and calls are `tracing` spans, named by OpenTelemetry's GenAI conventions.

// The loop, and the parts of each step.
mod agent_loop;
mod asking;
mod calling;
mod gate;
mod running;
mod turn;

// An agent's parts.
mod agent;
mod approval;
mod budget;
mod error;
mod event;
mod hook;
mod toolbox;

// The conversation, and where it is kept.
mod message;
mod run;
mod runs;
mod stop;
mod store;

// The model, and making sense of its reply.
mod backend;
mod estimate;
#[cfg(feature = "langchain")]
mod langchain;
mod model;
mod next;
mod notice;
mod thinking;
mod usage;
mod written_call;

// What attaches to the loop.
mod delegate;
mod parent;
mod purse;
mod spans;
mod summarise;
mod trim;
mod typed;

pub use agent::Agent;
pub use agent_http::Error as ModelError;
pub use agent_tools::CallKey;
pub use approval::{Proposal, Verdict};
/// For implementing [`Hook`], [`RunStore`] and [`Backend`].
pub use async_trait::async_trait;
pub use backend::{Backend, Finish, Reply, Request, Settings, ToolChoice};
pub use budget::{Budget, Limit, Spent};
pub use error::{Cause, Error};
pub use event::Event;
pub use hook::{Flow, Hook};
pub use message::{Message, Reasoning, ToolCall};
pub use model::{Api, Model, Provider, Wrapper};
pub use notice::Notice;
pub use run::{Action, ActionState, Called, Run, RunError};
pub use runs::Runs;
pub use stop::Stop;
pub use store::{Folder, Record, RunStore, StoreError};
pub use summarise::Summarise;
pub use toolbox::Toolbox;
pub use trim::keep_within;
pub use turn::Turn;
pub use usage::Usage;
