//! The flags that open a document store.
//!
//! [`StoreFlags`] chooses the store and the embedding model, and falls back on the sample pages.
//! [`SearchFlags`] adds `--mode`, for a program whose agent searches.
//!
//! ```
//! use agent_cli_documents::SearchFlags;
//! use clap::Parser;
//!
//! #[derive(Parser)]
//! struct Args {
//!     #[command(flatten)]
//!     store: SearchFlags,
//!     #[command(flatten)]
//!     tools: agent_cli::ToolFlags,
//!     #[command(flatten)]
//!     service: agent_cli::ServiceFlags,
//! }
//!
//! # #[tokio::main] async fn main() -> anyhow::Result<()> {
//! // Listing the tools takes no pages, so nothing is downloaded or embedded.
//! let args = Args::parse_from(["lesson", "--tools"]);
//! let library = args.store.open_for(&args.tools, &args.service).await?;
//! assert_eq!(library.location().to_string(), "SQLite in memory");
//! # Ok(()) }
//! ```
//!
//! This crate is separate from `agent-cli` so that other programs compile no driver or model
//! runtime. Everything that it prints goes to stderr.

mod advice;
mod progress;
mod samples;
mod search_flags;
mod store_flags;

pub use search_flags::SearchFlags;
pub use store_flags::StoreFlags;
