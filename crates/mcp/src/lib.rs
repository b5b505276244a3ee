//! Both ends of the Model Context Protocol (MCP), by which a program uses tools that live in
//! another process. A [`Server`] offers your tools. A [`Client`] turns a server's tools into yours.
//!
//! ```
//! use agent_mcp::{Client, Server};
//!
//! /// Count the words in a text.
//! #[agent_tools::tool]
//! fn count_words(
//!     /// The text to count.
//!     text: String,
//! ) -> usize {
//!     text.split_whitespace().count()
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! // Here both ends are in one process. Between two, use `serve()` with
//! // `Client::command(…)`, or `serve_http(…)` with `Client::url(…)`.
//! let (ours, theirs) = tokio::io::duplex(4096);
//! tokio::spawn(Server::new([count_words()]).serve_on(theirs));
//!
//! let tools = Client::stream(ours).read_only(["count_words"]).tools().await?;
//! assert_eq!(tools[0].call(r#"{"text": "one two"}"#).await?, "2");
//! # Ok(()) }
//! ```
//!
//! | Of someone else's server | What you get |
//! |---|---|
//! | A tool | An action, which needs approval, unless you name it in [`Client::read_only`] |
//! | A name that providers refuse | `files.read` becomes `files_read`, in at most 64 characters. A duplicate gets `_2` |
//! | A result | An `Output` with its text, images and structured content. A sound or a file is named and left out |
//! | A crash, a hang or a broken reply | A tool error. If an action was sent, it says that the outcome is unknown. The server is not restarted |
//! | Its process | It gets none of your keys, and is stopped with the last tool. See [`Client::command`] |
//!
//! A server has 60 s to start and list its tools, and each call has a tool's usual time and size
//! limits. It may list 1,000 tools, on 64 pages. A message may be 16 MiB, and a description is cut
//! at 8,000 bytes. Only tools are supported: no resources, prompts, sampling or OAuth. Both ends
//! speak the protocol's versions from 2024-11-05 to 2026-07-28.

mod client;
mod connection;
mod error;
mod http;
mod lines;
mod listener;
mod names;
mod process;
mod result;
mod secrets;
mod server;
mod waiting;
#[cfg(windows)]
mod windows;

pub use client::Client;
pub use error::Error;
pub use listener::Listener;
pub use server::Server;
