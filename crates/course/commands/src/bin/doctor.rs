//! `cargo xtask doctor`: what is set up, what it unlocks, and whether it works.

use std::process::ExitCode;

use agent_cli::{Flags, heading, say};
use agent_library::{EmbeddingModel, MongoAddress};
use agent_loop::{Agent, Budget, Model, Provider};
use agent_tools::{Tavily, Topic, http::setting, tool};
use anyhow::{Result, ensure};

/// Each variable, what it unlocks, and where to get its value.
const SETTINGS: [(&str, &str, &str); 7] = [
    ("GROQ_API_KEY", "a hosted model, with --live", "console.groq.com/keys (free tier)"),
    ("GEMINI_API_KEY", "a hosted model, with --live", "aistudio.google.com/apikey (free tier)"),
    ("OPENAI_API_KEY", "a hosted model, with --live", "platform.openai.com/api-keys (paid)"),
    (
        "ANTHROPIC_API_KEY",
        "a hosted model, with --live",
        "platform.claude.com/settings/keys (paid)",
    ),
    ("TAVILY_API_KEY", "web search past the keyless limits", "app.tavily.com (free tier)"),
    ("VOYAGE_API_KEY", "--embedder voyage", "dashboard.voyageai.com, or Atlas (free tier)"),
    ("MONGODB_URI", "--store mongodb", "Atlas (free tier) or Docker: see docs/stores.md"),
];

/// Say which keys and stores are set up. With --live, make the cheapest real request to each.
#[derive(clap::Parser)]
#[command(bin_name = "cargo xtask doctor")]
struct Args {
    #[command(flatten)]
    flags: Flags,
}

async fn run(Args { flags }: Args) -> Result<()> {
    heading("Settings, from the environment and .env");
    for (variable, unlocks, source) in SETTINGS {
        match setting(variable) {
            Some(_) => say!("{variable:19}set      Unlocks {unlocks}."),
            None => {
                say!("{variable:19}not set  Unlocks {unlocks}.\n{:28}Get it from {source}.", "")
            }
        }
    }
    say!("\nEvery demonstration runs without these, and --store FILE needs no server.");
    say!(
        "--live would use {}. Ollama (ollama.com) runs on your machine with no key.",
        Provider::from_env().name()
    );
    if !flags.live {
        say!("To try each one for real: cargo xtask doctor --live");
        return Ok(());
    }

    say!();
    heading("One small request to each");
    let http = flags.http()?;
    let mut failures = 0;
    let mut report = |what: &str, outcome: Result<()>| match outcome {
        Ok(()) => say!("ok      {what}"),
        Err(error) => {
            failures += 1;
            let error = agent_cli::advise(&format!("{error:#}"));
            say!("FAILED  {what}\n        {}", error.replace('\n', "\n        "));
        }
    };

    // The model that a lesson would use with these flags. With no flags, every other one too.
    let mut models = vec![flags.model(None)?];
    if flags.provider.is_none() && flags.base_url.is_none() {
        let has_key = |provider: &&Provider| provider.key_variable().and_then(setting).is_some();
        models.extend(
            Provider::ALL.iter().filter(has_key).skip(1).map(|&other| Model::new(&http, other)),
        );
    }
    for model in models {
        report(&model.to_string(), try_tools(model, flags.budget()).await);
    }
    if setting("TAVILY_API_KEY").is_some() {
        let search = Tavily::from_env(&http).search("Rust", 1, Topic::General).await;
        report("Tavily (one credit)", search.map(drop).map_err(Into::into));
    }
    if setting("VOYAGE_API_KEY").is_some() {
        let voyage = EmbeddingModel::voyage(http.clone(), EmbeddingModel::DEFAULT_VOYAGE);
        report(voyage.name(), voyage.ping().await.map(drop).map_err(Into::into));
    }
    if let Some(uri) = setting("MONGODB_URI") {
        report("MongoDB", async { Ok(MongoAddress::parse(&uri)?.ping().await?) }.await);
    }
    ensure!(failures == 0, "{failures} of the requests failed. The errors above say what to do.");
    Ok(())
}

/// Check the connection.
#[tool]
fn ping() -> &'static str {
    "pong"
}

/// Sends one request with a tool, since only that shows whether the model and server support tools.
async fn try_tools(model: Model, budget: Budget) -> Result<()> {
    let agent = Agent::new(model, "Use your tool.", [ping()]);
    let run = agent.with_budget(Budget { steps: 1, ..budget }).run("Call ping.").await?;
    // The budget is one step, so a run that calls the tool has no answer. That still counts.
    let is_answered = run.answer().is_some() || run.calls_to("ping") > 0;
    ensure!(
        is_answered,
        "no answer and no call: {}. Raise any --max-… flag that you gave, or try another --model.",
        run.stop
    );
    Ok(())
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
