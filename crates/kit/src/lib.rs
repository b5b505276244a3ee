//! All that an agent needs, as one dependency. Start with `use agent_kit::prelude::*`.
//!
//! The root of this crate is `agent-loop`: [`Agent`], [`Model`], [`Run`] and what attaches to them.
//! [`tools`] and [`http`] are always there too, and each feature adds more:
//!
//! | Feature | Adds | For |
//! |---|---|---|
//! | `cli` | `cli` | Flags that choose a model, such as `--live` and `--play`; `.env`; printing |
//! | `sqlite`, `mongodb` | `stores` | Keeping conversations in a database |
//! | `documents` | `library`, `web` | Searching your files. With `mongodb`, they can be kept there |
//! | `web` | `web` | A tool that fetches a page |
//! | `citations` | `citations` | Checking each claim of an answer against its page |
//! | `cli-documents`, `cli-answers` | `cli::StoreFlags`, `cli::answers` | The flags for a store, and for a judge |
//! | `eval` | `eval` | Cases, graders and reports |
//! | `folder` | `folder` | Letting a model edit the files in one folder, and run commands there |
//! | `mcp` | `mcp` | Serving tools, and using another server's |
//! | `local` | `local` | A small model in this process, and a working `--local` |
//! | `langchain` | | Adapters to and from langchain-rust's traits |

#[cfg(feature = "citations")]
pub use agent_citations as citations;
#[cfg(feature = "eval")]
pub use agent_eval as eval;
#[cfg(feature = "folder")]
pub use agent_folder as folder;
#[cfg(feature = "documents")]
pub use agent_library as library;
#[cfg(feature = "local")]
pub use agent_local as local;
pub use agent_loop::*;
#[cfg(feature = "mcp")]
pub use agent_mcp as mcp;
#[cfg(any(feature = "sqlite", feature = "mongodb"))]
pub use agent_stores as stores;
pub use agent_tools::http;
/// Makes a function into a [`Tool`](tools::Tool). [`agent_tools::tool`] lists what it takes.
pub use agent_tools_macros::tool_in_kit as tool;
#[cfg(feature = "web")]
pub use agent_web as web;

/// Tools: what `#[tool]` makes, what a call is given, and some that are ready-made.
pub mod tools {
    pub use agent_tools::*;

    pub use crate::tool;
}

/// The command line of an agent. Start at [`Flags`](cli::Flags).
#[cfg(feature = "cli")]
pub mod cli {
    pub use agent_cli::*;
    #[cfg(feature = "cli-answers")]
    pub use agent_cli_answers as answers;
    #[cfg(feature = "cli-documents")]
    pub use agent_cli_documents::*;
}

/// The names that most programs use.
pub mod prelude {
    pub use agent_loop::{
        Agent, Budget, Event, Flow, Hook, Message, Model, Provider, Reply, Run, Runs, Stop,
        ToolChoice, Toolbox, Turn, Verdict, async_trait,
    };
    pub use agent_tools::{CallKey, Tool, http::Http, printable};

    pub use crate::tool;
}
