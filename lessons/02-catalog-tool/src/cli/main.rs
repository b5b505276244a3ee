//! Lesson 2's command line: the course's flags, around the program in the folder above.

#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;

use std::{path::PathBuf, process::ExitCode};

use agent_tools::{Catalog, search_travel};
use lesson::{ToolFlags, heading, say};

/// Look things up in a travel catalog. With no city, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// The city, such as Paris
    #[arg(requires = "kind", value_parser = lesson::not_blank)]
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

    if let (Some(city), Some(kind)) = (args.city, args.kind) {
        let result = tool.call(&program::arguments(&city, &kind)).await;
        say!("{}", result.map_err(|error| lesson::usage(error.to_string()))?);
        return Ok(());
    }

    for city in ["Paris", "Tokyo"] {
        let arguments = program::arguments(city, "hotel");
        heading(&format!("{} {arguments}", tool.name()));
        say!("{}\n", tool.call(&arguments).await?);
    }
    Ok(())
}

fn main() -> ExitCode {
    lesson::main(run)
}
