//! Lesson 8's command line: its flags, more tools for the server, and the demonstration.

mod client;
mod listen;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;
mod wire;

use std::{
    io::IsTerminal,
    path::PathBuf,
    process::{Command, ExitCode},
    sync::Arc,
};

use agent_tools::{
    Catalog, Notes, Tavily, Tool, get_information_for_question_answering,
    get_page_content_for_summarization, web_search,
};
use lesson::{ServiceFlags, ToolFlags, note};
use lesson_store::SearchFlags;
use listen::ListenFlags;

const TOOLS: [&str; 6] =
    ["search_travel", "search_notes", PASSAGES, PAGES, "web_search", "fetch_page"];
const PASSAGES: &str = "get_information_for_question_answering";
const PAGES: &str = "get_page_content_for_summarization";

/// Serve the course's tools over MCP. Without `serve`, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// Speak MCP on stdin and stdout, until the client hangs up
    #[arg(value_name = "serve", value_parser = ["serve"], hide_possible_values = true)]
    serve: Option<String>,
    /// Offer only these tools [default: those for the files that you give, or else all the samples]
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',', value_parser = TOOLS)]
    #[arg(requires = "serve")]
    only: Vec<String>,
    /// Your own catalog: a CSV with the columns city,kind,name,price,unit
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
    /// Your own notes: a CSV with the columns topic,note
    #[arg(long, value_name = "FILE")]
    notes: Option<PathBuf>,
    #[command(flatten)]
    http: ListenFlags,
    #[command(flatten)]
    store: SearchFlags,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    service: ServiceFlags,
}

impl Args {
    fn has_own_files(&self) -> bool {
        self.catalog.is_some() || self.notes.is_some() || self.store.given()
    }

    /// The samples are made up, so they are not served beside someone's real data.
    fn wants(&self, tool: &str) -> bool {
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

async fn tools(args: &Args) -> anyhow::Result<Vec<Tool>> {
    let catalog = args.catalog.as_ref().map_or(Catalog::parse(fixtures::CATALOG), Catalog::load)?;
    let notes = args.notes.as_ref().map_or(Notes::parse(fixtures::NOTES), Notes::load)?;
    let http = args.service.http_without_script()?;

    let mut tools = program::tools(catalog, notes);
    if args.wants(PASSAGES) || args.wants(PAGES) {
        let library = Arc::new(args.store.open_for(&args.tools, &http).await?);
        tools.push(get_information_for_question_answering(library.clone()));
        tools.push(get_page_content_for_summarization(library));
    }
    // Offer web search only with --live or --replay. It spends credits, and the built-in script
    // could not answer a client's own queries.
    if !args.service.is_built_in() {
        tools.push(web_search(Tavily::from_env(&http)));
    } else if args.only.iter().any(|only| only == "web_search") {
        return Err(lesson::usage("web_search spends credits. To offer it, add --live."));
    }
    // A model can put private data into an address, so this one has to be asked for.
    if args.only.iter().any(|only| only == "fetch_page") {
        if !http.is_live() {
            return Err(lesson::usage("fetch_page reads the real web. To offer it, add --live."));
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
    lesson::main(run)
}
