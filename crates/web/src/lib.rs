//! Reads a web page as a person sees it.
//!
//! [`fetch_page()`] is a tool to put beside `web_search`, so that an agent can read a result in
//! full. Each address needs approval, unless you make the tool read-only. [`read_html`] is its
//! reader, which `agent-library` uses for files too.
//!
//! ```
//! use agent_web::{Web, fetch_page};
//!
//! # #[tokio::main] async fn main() {
//! let tool = fetch_page(Web::default()).into_read_only();
//! let refusal = tool.call(r#"{"url": "file:///notes.txt"}"#).await.unwrap_err();
//! assert!(refusal.to_string().contains("http or https"));
//! # }
//! ```
//!
//! This crate is separate from `agent-tools` so that a program with no use for it compiles no HTML
//! parser.

mod address;
mod fetch_page;
mod html;
mod markdown;
mod visibility;
mod web;

pub use fetch_page::fetch_page;
pub use html::{Html, read_html};
pub use web::Web;
