//! Lesson 1's command line: the course's flags, around the program in the folder above.

#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;

use std::process::ExitCode;

use agent_cli::{ServiceFlags, ToolFlags, heading, note, say};
use agent_tools::{Tavily, web_search};
use fixtures::WEB_SEARCH_SCRIPT;

/// Search the web through a tool. With no query, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// What to search for
    #[arg(value_parser = agent_cli::not_blank)]
    query: Option<String>,
    /// How many results, from 1 to 5
    #[arg(long, value_name = "N", default_value_t = 5, allow_negative_numbers = true)]
    max_results: i64,
    /// The kind of source
    #[arg(long, default_value = "general")]
    #[arg(value_parser = ["general", "sports", "news", "finance"], ignore_case = true)]
    topic: String,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    service: ServiceFlags,
}

async fn run(args: Args) -> anyhow::Result<()> {
    let http = args.service.http_or(WEB_SEARCH_SCRIPT)?;
    let tavily = Tavily::from_env(&http);
    if http.is_live() && tavily.is_keyless() {
        note!(
            "TAVILY_API_KEY is not set, so this uses Tavily's keyless mode, which is rate-limited."
        );
    }
    let tool = web_search(tavily);
    if args.tools.given() {
        return args.tools.run([tool]).await;
    }

    let is_demonstration = args.query.is_none();
    let query = args.service.question(args.query, WEB_SEARCH_SCRIPT)?;
    let arguments = program::arguments(&query, args.max_results, &args.topic);
    let result = tool.call(&arguments).await?;
    args.service.finish()?;

    if is_demonstration {
        heading("What the model is told");
        say!("{:#}\n", tool.definition());
        heading("What the model writes");
        say!("{} {arguments}\n", tool.name());
        heading("What the model reads");
    }
    say!("{result}");
    Ok(())
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
