//! `serve`: the program's `main`, with its address and its stores taken from flags.

use std::{net::SocketAddr, path::PathBuf};

use agent_cli::{Flags, note, say};
use agent_loop::Model;
use anyhow::{Context, Result};
use serde_json::json;
use support_desk::place::open_runs;
use tokio::net::TcpListener;

use crate::program::{desk::Desk, server, sign_in::Who};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The IP address and port to listen on. With port 0, the system picks one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:3000")]
    listen: SocketAddr,
    /// Keep conversations in this SQLite file or at this MongoDB address
    #[arg(long, value_name = "FILE|URI", default_value = "runs.sqlite")]
    runs: String,
    /// Lesson 12's database. A new one gets the sample orders
    #[arg(long, value_name = "FILE", default_value = "orders.sqlite")]
    orders: PathBuf,
    /// Print a sign-in link for each customer from 1 to N
    #[arg(long, value_name = "N", default_value_t = 2)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=1_000))]
    customers: u32,
}

pub async fn run(args: Args, model: Model, flags: &Flags) -> Result<()> {
    let listener = TcpListener::bind(args.listen).await.map_err(|error| {
        anyhow::anyhow!("cannot listen on {} ({error}). Give another --listen.", args.listen)
    })?;
    let mut desk = Desk::open(model, open_runs(&args.runs).await?, &args.orders)?;
    desk.budget = flags.budget();

    let url = format!("http://{}", listener.local_addr()?);
    let mut tokens = Vec::new();
    for who in [Who::Staff].into_iter().chain((1..=args.customers).map(Who::Customer)) {
        let token = desk.tokens.issue(who).context("cannot store a sign-in token")?;
        if !flags.json {
            say!("{:<11} {url}/#token={token}", format!("{who}:"));
        }
        tokens.push(token);
    }
    if flags.json {
        say!("{}", json!({"url": url, "staff": tokens[0], "customers": tokens[1..]}));
    }
    if !args.listen.ip().is_loopback() {
        note!("This is plain HTTP, so tokens can be read on the way. Put an HTTPS proxy in front.");
    }
    note!("Listening on {url}. Ctrl-C stops it.");

    let stop = async {
        // A lesson exits at Ctrl-C, unless it asks for that signal in this way.
        let _ = agent_cli::unless_ctrl_c(server::terminated()).await;
        note!("Stopping. Actions that have started will finish first.");
    };
    server::serve(listener, desk, stop).await;
    Ok(())
}
