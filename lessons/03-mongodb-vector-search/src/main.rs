//! Lesson 3: two tools over documents. One searches by meaning, and one looks up a title.

mod commands;

use std::{process::ExitCode, sync::Arc};

use agent_cli::{ServiceFlags, ToolFlags, heading, say, usage};
use agent_cli_documents::StoreFlags;
use agent_library::{Library, Location, Mode, vector_search_pipeline};
use agent_tools::{
    Documents, Tool, get_information_for_question_answering, get_page_content_for_summarization,
};
use anyhow::Result;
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
    flags: ServiceFlags,
    #[command(flatten)]
    tools: ToolFlags,
}

fn two_tools(library: Library) -> [Tool; 2] {
    let documents: Arc<dyn Documents> = Arc::new(library.with_mode(Mode::Vector));
    [
        get_information_for_question_answering(documents.clone()),
        get_page_content_for_summarization(documents),
    ]
}

async fn demonstrate(library: Library) -> Result<()> {
    let store = match library.location() {
        Location::Mongo(address) => address.to_string(),
        _ => "SQLite, in this process (--store mongodb uses the pipeline)".into(),
    };
    let model = library.model().name().to_owned();
    let [search, look_up] = two_tools(library);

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

async fn run(Args { command, store, flags, tools }: Args) -> Result<()> {
    match (command, tools.given()) {
        (None, false) => demonstrate(store.open_samples(&flags).await?).await?,
        (None, true) => tools.run(two_tools(store.open_for(&tools, &flags).await?)).await?,
        (Some(command), false) => command.run(&store, &flags).await?,
        (Some(_), true) => return Err(usage("--tools and --call take no command. Leave one out.")),
    }
    flags.finish()
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
