//! Lesson 8's command line: more tools for the server, and the demonstration.

mod args;
mod client;
mod listen;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;
mod wire;

use std::{
    io::IsTerminal,
    process::{Command, ExitCode},
    sync::Arc,
};

use agent_cli::note;
use agent_tools::{
    Catalog, Notes, Tavily, Tool, get_information_for_question_answering,
    get_page_content_for_summarization, web_search,
};
use args::{Args, PAGES, PASSAGES};

async fn tools(args: &Args) -> anyhow::Result<Vec<Tool>> {
    let catalog = args.catalog.as_ref().map_or(Catalog::parse(fixtures::CATALOG), Catalog::load)?;
    let notes = args.notes.as_ref().map_or(Notes::parse(fixtures::NOTES), Notes::load)?;
    let http = args.service.http()?;

    let mut tools = program::tools(catalog, notes);
    if args.wants(PASSAGES) || args.wants(PAGES) {
        let library = Arc::new(args.store.open_for(&args.tools, &args.service).await?);
        tools.push(get_information_for_question_answering(library.clone()));
        tools.push(get_page_content_for_summarization(library));
    }
    // Offer web search only with --live or --replay. It spends credits, and the built-in script
    // could not answer a client's own queries.
    if !args.service.is_built_in() {
        tools.push(web_search(Tavily::from_env(&http)));
    } else if args.only.iter().any(|only| only == "web_search") {
        return Err(agent_cli::usage("web_search spends credits. To offer it, add --live."));
    }
    // A model can put private data into an address, so this one has to be asked for.
    if args.only.iter().any(|only| only == "fetch_page") {
        if !http.is_live() {
            return Err(agent_cli::usage(
                "fetch_page reads the real web. To offer it, add --live.",
            ));
        }
        tools.push(agent_web::fetch_page(agent_web::Web::default()));
    }
    tools.retain(|tool| args.wants(tool.name()));
    Ok(tools)
}

async fn run(args: Args) -> anyhow::Result<()> {
    if args.tools.given() {
        return args.tools.run(tools(&args).await?).await;
    }
    if args.serve.is_some() {
        let only_samples = !args.has_own_files() && args.service.is_built_in();
        let (tools, listener) = (tools(&args).await?, args.http.listener(only_samples).await?);
        if listener.is_none() && std::io::stdin().is_terminal() {
            note!("This waits for an MCP client to speak on stdin. Ctrl-C stops it.");
        }
        return program::serve(tools, listener).await;
    }
    // The demonstration's server is this program again. Any flags, such as --catalog, are for it.
    let mut server = Command::new(std::env::current_exe()?);
    server.arg("serve").args(std::env::args_os().skip(1));
    if args.service.trace { wire::show(server) } else { client::demonstrate(server).await }
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
