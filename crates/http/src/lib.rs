//! The HTTP client that every request to a service goes through: JSON in, JSON out.
//!
//! An [`Endpoint`] says where a request goes and with which [`Key`]. [`Http`] sends it, with a
//! time-out, a size cap and retries, or answers it from a [`Tape`], which is a script or a
//! recording. The code above this crate cannot tell which, so a scripted run and a live run are the
//! same program.
//!
//! ```
//! use agent_http::{Endpoint, Http, Tape};
//! use serde_json::json;
//!
//! # #[tokio::main] async fn main() -> Result<(), agent_http::Error> {
//! let tape = Tape::parse(r#"{
//!     "version": 1,
//!     "kind": "scripted",
//!     "exchanges": [{"expect": {"query": "ping"}, "reply": {"answer": "pong"}}]
//! }"#)?;
//! let http = Http::replay(tape); // or `Http::live()`
//! let echo = Endpoint::new("Echo", "https://example.com/echo");
//!
//! let reply = http.post(&echo, &json!({"query": "ping"})).await?;
//! assert_eq!(reply["answer"], "pong");
//! http.finish()
//! # }
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Save a live run, to play it back later | [`Http::record`], [`Http::replay`] |
//! | Read a stream, or the errors of one API | [`Http::post_with`], [`Protocol`] |
//! | See each request and retry | [`Http::with_observer`], [`Event`] |
//! | Tell a bad key from a rate limit, on any service | [`Error::Refused`], [`RefusalKind`] |

mod client;
mod connections;
mod endpoint;
mod error;
mod gist;
mod key;
mod network;
mod pace;
mod protocol;
mod recorder;
mod redactor;
mod refusal;
mod split_characters;
mod stream;
mod tape;

pub use client::{Event, Http};
pub use connections::client_builder;
pub use endpoint::Endpoint;
pub use error::{Error, root_cause};
pub use key::{Key, setting};
pub use pace::Pace;
pub use protocol::{Assembler, Diagnosis, Piece, Protocol};
pub use refusal::{Refusal, RefusalKind};
pub use tape::Tape;
