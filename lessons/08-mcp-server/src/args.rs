//! The command line: which tools to offer, and on which port.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
};

use agent_cli::{ServiceFlags, ToolFlags, note, say, usage};
use agent_cli_documents::SearchFlags;
use agent_mcp::{Error, Listener};
use agent_tools::http::Key;

pub const PASSAGES: &str = "get_information_for_question_answering";
pub const PAGES: &str = "get_page_content_for_summarization";
const KEY: &str = "MCP_API_KEY";

/// Serve the course's tools over MCP. Without `serve`, runs the demonstration.
#[derive(clap::Parser)]
pub struct Args {
    /// Speak MCP on stdin and stdout, until the client hangs up
    #[arg(value_name = "serve", value_parser = ["serve"], hide_possible_values = true)]
    pub serve: Option<String>,
    /// Offer only these tools [default: those for the files that you give, or else all the samples]
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',', requires = "serve")]
    pub only: Vec<String>,
    /// Your own catalog: a CSV with the columns city,kind,name,price,unit
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    /// Your own notes: a CSV with the columns topic,note
    #[arg(long, value_name = "FILE")]
    pub notes: Option<PathBuf>,
    /// Speak HTTP instead, on a port or on IP:PORT. Clients must send MCP_API_KEY, if it is set
    #[arg(long, value_name = "ADDRESS", value_parser = address, requires = "serve")]
    #[arg(num_args = 0..=1, default_missing_value = "127.0.0.1:8808")]
    listen: Option<SocketAddr>,
    /// A name by which clients reach this machine, such as tools.example.com. Repeat it for more
    #[arg(long, value_name = "NAME", value_parser = host, requires = "listen")]
    allow_host: Vec<String>,
    #[command(flatten)]
    pub store: SearchFlags,
    #[command(flatten)]
    pub tools: ToolFlags,
    #[command(flatten)]
    pub service: ServiceFlags,
}

impl Args {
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

    /// Opens the port and prints its URL, if `--listen` was given.
    pub async fn listener(&self) -> anyhow::Result<Option<Listener>> {
        let Some(address) = self.listen else { return Ok(None) };
        let key = Key::from_env(KEY);
        if key.is_none() && (self.has_own_files() || !self.service.is_built_in()) {
            return Err(usage(format!(
                "with no key, any user of this machine could read your files or spend your credits. \
                 Set {KEY} to a long random text, and give it to your client as a bearer token."
            )));
        }
        let listener = Listener::bind(address, key.clone()).await.map_err(|error| match error {
            Error::NeedsKey(_) => usage(format!("{error}. The key goes in {KEY}.")),
            _ => error.into(),
        })?;

        say!("{}", listener.url());
        match key {
            Some(_) => note!("Clients must send {KEY} as a bearer token. Ctrl-C stops the server."),
            None => note!("The samples need no key. Ctrl-C stops the server."),
        }
        Ok(Some(listener.allow_hosts(&self.allow_host)))
    }

    fn has_own_files(&self) -> bool {
        self.catalog.is_some() || self.notes.is_some() || self.store.given()
    }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    match text.trim_start_matches("localhost:").parse::<u16>() {
        Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => text.parse().map_err(|_| "write a port, such as 8808, or 127.0.0.1:8808"),
    }
}

fn host(text: &str) -> Result<String, &'static str> {
    if text.is_empty() || text.contains(['/', '*', ',', ' ']) {
        return Err("write one name, such as tools.example.com, with no https:// or path");
    }
    Ok(text.into())
}
