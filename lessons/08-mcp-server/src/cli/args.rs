//! Lesson 8's flags, and which tools they ask for.

use std::path::PathBuf;

use agent_cli::{ServiceFlags, ToolFlags};
use agent_cli_documents::SearchFlags;

use crate::listen::ListenFlags;

const TOOLS: [&str; 6] =
    ["search_travel", "search_notes", PASSAGES, PAGES, "web_search", "fetch_page"];
pub const PASSAGES: &str = "get_information_for_question_answering";
pub const PAGES: &str = "get_page_content_for_summarization";

/// Serve the course's tools over MCP. Without `serve`, runs the demonstration.
#[derive(clap::Parser)]
pub struct Args {
    /// Speak MCP on stdin and stdout, until the client hangs up
    #[arg(value_name = "serve", value_parser = ["serve"], hide_possible_values = true)]
    pub serve: Option<String>,
    /// Offer only these tools [default: those for the files that you give, or else all the samples]
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',', value_parser = TOOLS)]
    #[arg(requires = "serve")]
    pub only: Vec<String>,
    /// Your own catalog: a CSV with the columns city,kind,name,price,unit
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    /// Your own notes: a CSV with the columns topic,note
    #[arg(long, value_name = "FILE")]
    pub notes: Option<PathBuf>,
    #[command(flatten)]
    pub http: ListenFlags,
    #[command(flatten)]
    pub store: SearchFlags,
    #[command(flatten)]
    pub tools: ToolFlags,
    #[command(flatten)]
    pub service: ServiceFlags,
}

impl Args {
    pub fn has_own_files(&self) -> bool {
        self.catalog.is_some() || self.notes.is_some() || self.store.given()
    }

    /// The samples are made up, so they are not served beside someone's real data.
    pub fn wants(&self, tool: &str) -> bool {
        match tool {
            _ if !self.only.is_empty() => self.only.iter().any(|only| only == tool),
            _ if !self.has_own_files() => true,
            "search_travel" => self.catalog.is_some(),
            "search_notes" => self.notes.is_some(),
            PASSAGES | PAGES => self.store.given(),
            _ => true,
        }
    }
}
