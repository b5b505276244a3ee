//! Lesson 14's command line: the course's flags, around the program in the folder above.

mod demonstration;
#[cfg(feature = "otel")]
mod otel;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;
mod script;
mod serve;
mod tree;

use std::process::ExitCode;

use agent_cli::{Flags, note};
use agent_loop::Model;
use anyhow::Result;
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

/// The support desk as a web service. With no command, runs the demonstration.
#[derive(clap::Parser)]
#[command(mut_args = |arg| arg.global(true))]
struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    model: Flags,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Serve the page and its API, until Ctrl-C
    Serve(serve::Args),
}

async fn run(Args { command, model: flags }: Args) -> Result<()> {
    let subscriber = tracing_subscriber::registry()
        .with(Targets::new().with_target("agent_loop", Level::INFO))
        .with(flags.trace.then_some(tree::Tree));
    #[cfg(feature = "otel")]
    let exporter = otel::Exporter::from_env()?;
    #[cfg(feature = "otel")]
    let subscriber = subscriber.with(exporter.as_ref().map(otel::Exporter::layer));
    #[cfg(not(feature = "otel"))]
    if agent_tools::http::setting("OTEL_EXPORTER_OTLP_ENDPOINT").is_some() {
        note!("No traces are sent: this build lacks the feature `web-service/otel`.");
    }
    subscriber.init();

    let model = if flags.is_built_in() {
        note!("The model is scripted, not real. Add --live or --local for a real one.");
        Model::from_backend(script::Script)
    } else {
        flags.model(None)?
    };
    match command {
        Some(Command::Serve(args)) => serve::run(args, model, &flags).await,
        None => demonstration::run(model, &flags).await,
    }
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
