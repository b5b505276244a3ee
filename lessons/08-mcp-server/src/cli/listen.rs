//! `serve --listen`: the same server, over HTTP.

use std::net::{Ipv4Addr, SocketAddr};

use agent_cli::{note, say};
use agent_mcp::{Error, Listener};
use agent_tools::http::Key;

const KEY: &str = "MCP_API_KEY";

#[derive(clap::Args)]
pub struct ListenFlags {
    /// Speak HTTP instead, on a port or on IP:PORT. Clients must send MCP_API_KEY, if it is set
    #[arg(long, value_name = "ADDRESS", value_parser = address, requires = "serve")]
    #[arg(num_args = 0..=1, default_missing_value = "127.0.0.1:8808")]
    listen: Option<SocketAddr>,
    /// A name by which clients reach this machine, such as tools.example.com. Repeat it for more
    #[arg(long, value_name = "NAME", value_parser = host, requires = "listen")]
    allow_host: Vec<String>,
}

impl ListenFlags {
    /// Opens the port and prints its URL, if `--listen` was given.
    pub async fn listener(&self, serves_only_samples: bool) -> anyhow::Result<Option<Listener>> {
        let Some(address) = self.listen else { return Ok(None) };
        let key = Key::from_env(KEY);
        if key.is_none() && !serves_only_samples {
            return Err(agent_cli::usage(format!(
                "with no key, any user of this machine could read your files or spend your credits. \
                 Set {KEY} to a long random text, and give it to your client as a bearer token."
            )));
        }
        let listener = Listener::bind(address, key.clone()).await.map_err(advise)?;

        say!("{}", listener.url());
        match key {
            Some(_) => note!("Clients must send {KEY} as a bearer token. Ctrl-C stops the server."),
            None => note!("The samples need no key. Ctrl-C stops the server."),
        }
        Ok(Some(listener.allow_hosts(&self.allow_host)))
    }
}

fn advise(error: Error) -> anyhow::Error {
    match error {
        Error::NeedsKey(_) => agent_cli::usage(format!("{error}. The key goes in {KEY}.")),
        _ => error.into(),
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
