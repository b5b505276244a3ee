//! Lesson 8: the same tools, served to any MCP client.

mod client;
mod server;

use std::{io::IsTerminal, path::PathBuf, process::ExitCode, sync::Arc};

use agent_tools::{
    Catalog, Notes, Tavily, Tool, get_information_for_question_answering,
    get_page_content_for_summarization, search_notes, search_travel, web_search,
};
use anyhow::Context;
use lesson::{ServiceFlags, ToolFlags, note};
use lesson_store::SearchFlags;
use rmcp::ServiceExt;

/// Serve the course's tools over MCP. Without `serve`, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// Speak MCP on stdin and stdout, until the client hangs up
    #[arg(value_name = "serve", value_parser = ["serve"], hide_possible_values = true)]
    serve: Option<String>,
    /// Your own catalog: a CSV with the columns city,kind,name,price,unit
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
    /// Your own notes: a CSV with the columns topic,note
    #[arg(long, value_name = "FILE")]
    notes: Option<PathBuf>,
    #[command(flatten)]
    store: SearchFlags,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    service: ServiceFlags,
}

async fn tools(args: &Args) -> anyhow::Result<Vec<Tool>> {
    let catalog = args.catalog.as_ref().map_or(Catalog::parse(fixtures::CATALOG), Catalog::load)?;
    let notes = args.notes.as_ref().map_or(Notes::parse(fixtures::NOTES), Notes::load)?;
    let http = args.service.http_without_script()?;
    let library = Arc::new(args.store.open_for(&args.tools, &http).await?);
    let mut tools = vec![
        search_travel(catalog),
        search_notes(notes),
        get_information_for_question_answering(library.clone()),
        get_page_content_for_summarization(library),
    ];
    // A web search spends credits, and a script could answer no query of the client's.
    if !args.service.is_built_in() {
        tools.push(web_search(Tavily::from_env(&http)));
    }
    Ok(tools)
}

async fn run(args: Args) -> anyhow::Result<()> {
    if args.tools.given() {
        return args.tools.run(tools(&args).await?).await;
    } else if args.serve.is_none() {
        return client::demonstrate().await;
    }
    let server = server::Server::new(tools(&args).await?);
    if std::io::stdin().is_terminal() {
        note!("This waits for an MCP client to speak on stdin. Ctrl-C stops it.");
    }
    // Stdout belongs to the protocol: one stray line there would break it.
    let session = server.serve(rmcp::transport::stdio()).await;
    session
        .context("no MCP client spoke. Put this command in a client's configuration")?
        .waiting()
        .await?;
    Ok(())
}

fn main() -> ExitCode {
    lesson::main(run)
}
