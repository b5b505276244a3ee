//! `calls`: how often a model calls the right tools with the right arguments.

use std::path::PathBuf;

use agent_cli::{Flags, output_is_closed, say, usage};
use agent_eval::bfcl::{self, Scored};
use anyhow::Result;
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// The leaderboard's data: files such as BFCL_v4_multiple.json, and possible_answer/
    folder: PathBuf,
    /// Only this many cases of each category. They are the same ones every time
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    #[command(flatten)]
    flags: Flags,
}

pub async fn run(Args { folder, sample, flags }: Args) -> Result<()> {
    let categories = bfcl::load(&folder, sample)?;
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
        for case in cases.iter().take_while(|_| !output_is_closed()) {
            results.push(case.put_to(&model, flags.budget(), |agent| flags.apply(agent)).await?);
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
