//! Lesson 14: lesson 12's support desk as a web service.

mod access;
mod chat;
mod database;
mod demonstration;
mod desk;
mod events;
mod json;
mod limits;
mod paging;
mod problem;
mod routes;
mod script;
mod server;
mod sign_in;
mod span_tree;
mod staff;
mod traces;
mod transcript;

use std::{net::SocketAddr, path::PathBuf, process::ExitCode};

use agent_cli::{Flags, note, say};
use agent_loop::Model;
use anyhow::{Result, anyhow};
use desk::Desk;
use serde_json::json;
use sign_in::Who;
use tokio::net::TcpListener;

/// The support desk as a web service. With no command, runs the demonstration.
#[derive(clap::Parser)]
#[command(mut_args = |arg| arg.global(true))]
struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Serve the page and its API, until Ctrl-C
    Serve(Serve),
}

#[derive(clap::Args)]
struct Serve {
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
    /// How many of the model's tokens one customer may use in a day
    #[arg(long, value_name = "N", default_value_t = limits::DAILY_TOKENS)]
    daily_tokens: u32,
}

async fn run(Args { command, flags }: Args) -> Result<()> {
    let model = if flags.is_built_in() {
        note!("The model is scripted, not real. Add --play, --live or --local for another.");
        Model::from_backend(script::Script)
    } else {
        flags.model(None)?
    };
    match command {
        Some(Command::Serve(args)) => serve(args, model, &flags).await,
        None => demonstration::run(model, &flags).await,
    }
}

async fn serve(args: Serve, model: Model, flags: &Flags) -> Result<()> {
    let listener = TcpListener::bind(args.listen).await.map_err(|error| {
        anyhow!("cannot listen on {} ({error}). Give another --listen.", args.listen)
    })?;
    let desk =
        Desk::open(model, flags.budget(), &args.runs, &args.orders, args.daily_tokens).await?;

    let url = format!("http://{}", listener.local_addr()?);
    let mut tokens = Vec::new();
    for who in [Who::Staff].into_iter().chain((1..=args.customers).map(Who::Customer)) {
        let token = sign_in::issue(&desk.db, who).await?;
        match who {
            _ if flags.json => tokens.push(token),
            Who::Staff => say!("Staff:      {url}/#token={token}"),
            Who::Customer(id) => say!("Customer {id}: {url}/#token={token}"),
        }
    }
    if flags.json {
        say!("{}", json!({"url": url, "staff": tokens[0], "customers": tokens[1..]}));
    }
    if !args.listen.ip().is_loopback() {
        note!("This is plain HTTP, so tokens can be read on the way. Put an HTTPS proxy in front.");
    }
    note!("Listening on {url}. Ctrl-C stops it.");

    let stop = async {
        let _ = agent_cli::unless_ctrl_c(server::terminated()).await;
        note!("Stopping. Actions that have started will finish first.");
    };
    server::serve(listener, desk, stop).await;
    Ok(())
}

fn main() -> ExitCode {
    agent_cli::main(async |args: Args| traces::traced(args.flags.trace, run(args)).await)
}
