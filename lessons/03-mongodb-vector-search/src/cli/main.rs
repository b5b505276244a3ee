//! Lesson 3's command line: the course's flags, around the program in the folder above.

mod commands;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;

use std::process::ExitCode;

use agent_cli::{ServiceFlags, ToolFlags, heading, say};
use agent_cli_documents::StoreFlags;
use agent_library::{Library, Location, vector_search_pipeline};
use program::tools;
use serde_json::json;

const QUESTION: &str = "What are the best practices for backing up and recovering MongoDB?";
const TITLE: &str = "Create a MongoDB Deployment";

/// Index and search documents. With no command, runs the demonstration on the sample pages.
#[derive(clap::Parser)]
#[command(mut_args = |flag| flag.global(true))]
struct Args {
    #[command(subcommand)]
    command: Option<commands::Command>,
    #[command(flatten)]
    store: StoreFlags,
    #[command(flatten)]
    service: ServiceFlags,
    #[command(flatten)]
    tools: ToolFlags,
}

async fn demonstrate(library: Library) -> anyhow::Result<()> {
    let store = match library.location() {
        Location::Mongo(address) => address.to_string(),
        _ => "SQLite, in this process (--store mongodb uses the pipeline)".into(),
    };
    let model = library.model().name().to_owned();
    let [search, look_up] = tools(library);

    heading("The tools");
    for tool in [&search, &look_up] {
        say!("{}\n  {}", tool.name(), tool.description());
    }

    say!();
    heading("The MongoDB pipeline behind the first");
    for stage in vector_search_pipeline("<the query's embedding>", 5) {
        say!("{:#}", json!(stage));
    }
    say!("\nStore: {store}\nEmbeddings: {model}\nPages: samples, written for this course");

    for (tool, user_query) in [(search, QUESTION), (look_up, TITLE)] {
        let arguments = json!({"user_query": user_query}).to_string();
        say!();
        heading(&format!("{} {arguments}", tool.name()));
        say!("{}", tool.call(&arguments).await?);
    }
    Ok(())
}

async fn run(args: Args) -> anyhow::Result<()> {
    match (args.command, args.tools.given()) {
        (None, false) => demonstrate(args.store.open_samples(&args.service).await?).await?,
        (None, true) => {
            args.tools.run(tools(args.store.open_for(&args.tools, &args.service).await?)).await?
        }
        (Some(command), false) => command.run(&args.store, &args.service).await?,
        (Some(_), true) => {
            return Err(agent_cli::usage("--tools and --call take no command. Leave one out."));
        }
    }
    args.service.finish()
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
