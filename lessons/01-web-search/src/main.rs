//! Lesson 1: a tool is a function, plus the name, description and schema that a model reads.

use std::process::ExitCode;

use agent_cli::{Flags, ToolFlags, heading, model_says, note, say, usage};
use agent_loop::Agent;
use agent_tools::{Tavily, Tool, web_search};
use anyhow::{Result, ensure};
use fixtures::{WEB_SEARCH_MODEL_SCRIPT, WEB_SEARCH_SCRIPT};
use serde_json::json;

const INSTRUCTIONS: &str = "Search the web before you answer, and answer in two sentences.";

/// Search the web through a tool. With no query, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// What to search for
    #[arg(value_parser = agent_cli::not_blank)]
    query: Option<String>,
    /// Give the query to a model, as a question. --play and --local do this too
    #[arg(long, conflicts_with_all = ["max_results", "topic"])]
    ask: bool,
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
    flags: Flags,
}

async fn run(args: Args) -> Result<()> {
    let flags = &args.flags;
    let tavily = Tavily::from_env(&flags.http_or(WEB_SEARCH_SCRIPT)?);
    if flags.live && tavily.is_keyless() {
        note!(
            "TAVILY_API_KEY is not set, so this uses Tavily's keyless mode, which is rate-limited."
        );
    }
    let tool = web_search(tavily);

    let is_demonstration = args.query.is_none() && flags.is_built_in();
    if args.tools.given() {
        args.tools.run([tool]).await
    } else if is_demonstration || args.ask || flags.play || flags.is_local()? {
        ask_a_model(tool, &flags.question(args.query, WEB_SEARCH_MODEL_SCRIPT)?, flags).await
    } else {
        search(tool, args).await
    }
}

async fn ask_a_model(tool: Tool, question: &str, flags: &Flags) -> Result<()> {
    let model = flags.model(WEB_SEARCH_MODEL_SCRIPT)?;
    let agent = flags.apply(Agent::new(model, INSTRUCTIONS, [tool.clone()]));
    let run = agent.run(question).await?;

    flags.report(&run, |answer| {
        heading("What the model is told");
        say!("{INSTRUCTIONS}\n{question}\n{:#}\n", tool.definition());
        for called in &run.tool_calls {
            heading("What the model writes");
            model_says(&format!("{} {}", called.call.name, called.call.arguments));
            say!();
            heading("What the model reads");
            say!("{}\n", called.text());
        }
        heading("What the model answers");
        model_says(answer);
    })
}

/// With no model, we write the arguments that one would write.
async fn search(tool: Tool, Args { query, max_results, topic, flags, .. }: Args) -> Result<()> {
    ensure!(!flags.json, usage("--json prints a model's run. Add --ask."));
    let query = flags.question(query, WEB_SEARCH_SCRIPT)?;
    let arguments = json!({"query": query, "max_results": max_results, "topic": topic});
    let result = tool.call(&arguments.to_string()).await;
    if result.is_err() && flags.is_built_in() {
        note!("--live searches with no key. To ask a model instead, add --play or --local.");
    }
    say!("{}", result?);
    flags.finish()
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
