//! `cargo xtask bench`: measures the course, and its peers in the same run, and prints a table.

mod agent;
mod build;
mod library;
mod load;
mod local;
mod measure;
mod scale;
mod script;
mod server;
mod setup;
mod table;
mod tls;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use xtask::terminal::heading;

use setup::Setup;
use table::Figure;

/// Measures the course beside its peers. Run it on a quiet machine.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Args {
    /// What to measure [default: everything]
    #[arg(value_name = "ROW")]
    rows: Vec<Row>,

    #[command(flatten)]
    setup: Setup,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Row {
    /// Lesson 4 against a loopback server over TLS, beside LangChain (needs the `openssl` program)
    Agent,
    /// 1,000 of those runs at once, and the delay of a streamed chunk, beside rig (compiles it)
    Load,
    /// The 1,000th turn of a conversation that is saved to SQLite, beside the 10th
    Saves,
    /// Embedding SciFact's abstracts (needs --scifact)
    Embed,
    /// The exact top 5 of 100,000 vectors
    Top5,
    /// One `search` of lesson 3 on the sample pages
    Search,
    /// The model of --local: speed, loading and memory (compiles and downloads it)
    Local,
    /// Indexing ten times as much: time and memory
    Scale,
    /// From an empty target folder to lesson 1's output, and through every lesson (takes minutes)
    ColdBuild,
}

impl Row {
    fn measure(self, setup: &Setup) -> Result<Vec<Figure>> {
        match self {
            Row::Agent => agent::research(setup),
            Row::Load => load::beside_rig(setup),
            Row::Saves => agent::saves(setup),
            Row::Embed => library::embed(setup),
            Row::Top5 => library::top_five(setup),
            Row::Search => library::search(setup),
            Row::Local => local::model(setup),
            Row::Scale => scale::indexing(setup),
            Row::ColdBuild => build::cold_build(setup),
        }
    }
}

fn main() -> ExitCode {
    let Args { mut rows, setup } = Args::parse();
    if rows.is_empty() {
        rows = Row::value_variants().to_vec();
    }
    let mut figures = Vec::new();
    let mut exit = ExitCode::SUCCESS;
    for row in rows {
        heading(format!("{row:?}"));
        // Go on if a row fails, so that the minutes spent on the others are not lost.
        match row.measure(&setup) {
            Ok(measured) => figures.extend(measured),
            Err(error) => {
                eprintln!("error: {error:#}");
                exit = ExitCode::FAILURE;
            }
        }
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    println!("\nProfile: {}. Cores: {cores}.\n", setup.profile());
    print!("{}", table::markdown(&figures));
    exit
}
