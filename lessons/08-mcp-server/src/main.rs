//! Lesson 8: the same tools, served to other programs over MCP.

mod args;
mod client;
mod wire;

use std::{
    io::{IsTerminal, stdin},
    process::{Command, ExitCode},
    sync::Arc,
};

use agent_cli::{note, usage};
use agent_mcp::Server;
use agent_tools::{
    Catalog, Notes, Tavily, Tool, get_information_for_question_answering,
    get_page_content_for_summarization, search_notes, search_travel, web_search,
};
use anyhow::Result;
use args::{Args, PAGES, PASSAGES};

async fn serve(args: &Args) -> Result<()> {
    let server = Server::new(tools(args).await?);
    if let Some(listener) = args.listener().await? {
        return Ok(server.serve_http(listener).await?);
    }
    if stdin().is_terminal() {
        note!("This waits for an MCP client to speak on stdin. Ctrl-C stops it.");
    }
    Ok(server.serve().await?)
}

async fn tools(args: &Args) -> Result<Vec<Tool>> {
    let catalog = args.catalog.as_ref().map_or(Catalog::parse(fixtures::CATALOG), Catalog::load)?;
    let notes = args.notes.as_ref().map_or(Notes::parse(fixtures::NOTES), Notes::load)?;
    let mut tools = vec![search_travel(catalog), search_notes(notes)];

    if args.wants(PASSAGES) || args.wants(PAGES) {
        let library = Arc::new(args.store.open_for(&args.tools, &args.service).await?);
        tools.push(get_information_for_question_answering(library.clone()));
        tools.push(get_page_content_for_summarization(library));
    }
    // Web search spends credits, and no script could answer a client's own queries.
    if !args.service.is_built_in() {
        tools.push(web_search(Tavily::from_env(&args.service.http()?)));
    }
    // A model can put private data into an address, so this one has to be asked for by name.
    if args.service.live && args.only.iter().any(|name| name == "fetch_page") {
        tools.push(agent_web::fetch_page(agent_web::Web::default()).into_read_only());
    }

    let names: Vec<&str> = tools.iter().map(Tool::name).collect();
    if let Some(unknown) = args.only.iter().find(|name| !names.contains(&name.as_str())) {
        let own = names.iter().filter(|name| ![PASSAGES, PAGES, "web_search"].contains(name));
        return Err(usage(format!(
            "there is no tool {unknown:?} to offer. There are {}, {PASSAGES} and {PAGES}, \
             and with --live, web_search and fetch_page.",
            own.copied().collect::<Vec<_>>().join(", ")
        )));
    }
    tools.retain(|tool| args.wants(tool.name()));
    Ok(tools)
}

async fn run(args: Args) -> Result<()> {
    if args.tools.given() {
        return args.tools.run(tools(&args).await?).await;
    }
    if args.serve.is_some() {
        return serve(&args).await;
    }
    // The demonstration is a client. Its server is this program again, with the same flags.
    let mut server = Command::new(std::env::current_exe()?);
    server.arg("serve").args(std::env::args_os().skip(1));
    if args.service.trace { wire::show(server) } else { client::demonstrate(server).await }
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
