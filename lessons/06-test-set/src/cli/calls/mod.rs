//! `calls`: how often a model calls the right tools with the right arguments, on the Berkeley
//! Function Calling Leaderboard (BFCL).

mod cases;
mod rules;

use std::path::PathBuf;

use agent_cli::{Flags, say, usage};
use agent_loop::{Agent, Budget, Called, Model};
use anyhow::Result;
use serde_json::{Value, json};

use self::{cases::Case, rules::Call};

#[derive(clap::Args)]
pub struct Args {
    /// The leaderboard's data: files such as BFCL_v4_multiple.json, and possible_answer/
    folder: PathBuf,
    /// Only this many cases of each category. They are the same ones every time
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    #[command(flatten)]
    model: Flags,
}

/// One case's result.
#[derive(serde::Serialize)]
struct Scored {
    id: String,
    /// Each call's name, and its arguments as the model wrote them.
    calls: Vec<(String, String)>,
    as_written: bool,
    /// Whether the calls that reached the tools were right, after the crate had checked and
    /// repaired their arguments.
    repaired: bool,
}

pub async fn run(Args { folder, sample, model: flags }: Args) -> Result<()> {
    let categories = cases::load(&folder, sample)?;
    if flags.is_built_in() {
        return Err(usage("calls measures a real model. Add --local or --live."));
    }
    let model = flags.model(None)?;

    if !flags.json {
        say!("category       cases  as written  repaired");
    }
    let mut report = json!({});
    for (category, cases) in categories {
        let mut results = Vec::new();
        for case in cases.iter().take_while(|_| !agent_cli::output_is_closed()) {
            results.push(score(case, &model, &flags).await?);
        }
        let percent = |is_right: fn(&&Scored) -> bool| {
            100.0 * results.iter().filter(is_right).count() as f64 / results.len() as f64
        };
        let (as_written, repaired) = (percent(|it| it.as_written), percent(|it| it.repaired));
        if !flags.json {
            say!("{category:15}{:<7}{:12}{repaired:.1}%", cases.len(), format!("{as_written:.1}%"));
        }
        report[category] =
            json!({"as_written": as_written, "repaired": repaired, "cases": results});
    }
    if flags.json {
        say!("{report:#}");
    }
    Ok(())
}

/// The leaderboard sends no system prompt, and grades only the model's first reply.
async fn score(case: &Case, model: &Model, flags: &Flags) -> Result<Scored> {
    let agent = Agent::new(model.clone(), "", case.tools())
        .with_view(|run| run.messages[1..].to_vec())
        .with_budget(Budget { steps: 1, tool_calls: usize::MAX, ..flags.budget() })
        .with_observer(flags.observer());
    let made = agent.run(case.question()).await?.tool_calls;

    let is_right = |arguments: fn(&Called) -> Option<&String>| {
        let read = |called: &Called| {
            let arguments = arguments(called).and_then(|text| text.parse::<Value>().ok());
            Call { name: called.call.name.clone(), arguments: arguments.unwrap_or_default() }
        };
        rules::is_right(case, made.iter().map(read).collect())
    };
    Ok(Scored {
        id: case.id.clone(),
        as_written: is_right(|called| Some(&called.call.arguments)),
        // Each tool's result is the arguments that it was given.
        repaired: is_right(|called| called.result.as_ref().ok()),
        calls: made.into_iter().map(|called| (called.call.name, called.call.arguments)).collect(),
    })
}
