//! Lesson 2: your own data behind a tool, and a miss that a model can recover from.

use std::{path::PathBuf, process::ExitCode};

use agent_cli::{Step, ToolFlags, demonstrate_in, say, usage};
use agent_tools::{Catalog, search_travel};
use serde_json::json;

const DEMONSTRATION: &[Step] = &[
    Step::new("A city that the catalog has", &["Paris", "hotel"]),
    Step::new("One that it lacks", &["Tokyo", "hotel"]),
];

/// Look things up in a travel catalog. With no city, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// The city, such as Paris
    #[arg(requires = "kind", value_parser = agent_cli::not_blank)]
    city: Option<String>,
    /// flight, hotel, sight or food
    kind: Option<String>,
    /// Your own catalog: a CSV with the columns city,kind,name,price,unit
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
    #[command(flatten)]
    tools: ToolFlags,
}

async fn run(args: Args) -> anyhow::Result<()> {
    let catalog = match args.catalog {
        Some(path) => Catalog::load(path)?,
        None => Catalog::parse(fixtures::CATALOG)?,
    };
    let tool = search_travel(catalog);
    if args.tools.given() {
        return args.tools.run([tool]).await;
    }
    let (Some(city), Some(kind)) = (args.city, args.kind) else {
        return demonstrate_in(".", DEMONSTRATION);
    };

    // The arguments that a model would write.
    let arguments = json!({"city": city, "kind": kind}).to_string();
    let result = tool.call(&arguments).await.map_err(|error| usage(error.to_string()))?;
    say!("{result}");
    Ok(())
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
