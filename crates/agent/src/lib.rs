//! A chat client and a short tool-calling loop.
//!
//! An [`Agent`] is a [`Model`], instructions, a [`Toolbox`] and a [`Budget`]. It asks the model,
//! runs the tools that the model asks for, and goes round again until there is a reason to
//! [`Stop`]. The model's mistakes go back to the model. A service's failure is an [`Error`].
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

mod agent;
mod budget;
mod langchain;
mod message;
mod model;
mod provider;
mod reply;
mod run;
mod toolbox;
mod written_call;

pub use agent::{Agent, Event};
pub use agent_http::Error;
pub use budget::{Budget, Limit, Spent, Usage};
pub use message::{Message, ToolCall};
pub use model::Model;
pub use provider::Provider;
pub use run::{Called, Run, Stop};
pub use toolbox::{Toolbox, Verdict};
