//! The model of `--local`, beside llama.cpp. Always in the dev profile, as `cargo xtask run` is.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xtask::{cargo, sandbox};

use crate::measure::{self, median_of};
use crate::setup::Setup;
use crate::table::Figure;

const PROMPT_RATE: &str = "prompt_tokens_per_second";
const REPLY_RATE: &str = "reply_tokens_per_second";

pub fn model(setup: &Setup) -> Result<Vec<Figure>> {
    // The lesson goes first, so that the model has been downloaded when its loading is timed.
    let args = ["--local", "--json", "What do the notes say about chain wax?"];
    let (mut lesson, _folder) = sandbox::isolated(&cargo::binary_for("research-agent", &args)?)?;
    let lesson = measure::once(lesson.args(args))?;
    ensure!(lesson.stdout.contains("search_notes"), "the agent did not search:\n{}", lesson.stdout);

    let mut example = cargo::workspace("build")?;
    example.arg("--workspace");
    let example = cargo::built("local-speed", example.args(["--example", "local-speed"]))?;
    let repeat = || measure::repeat(&mut Command::new(&example));
    let runs = repeat()?;
    let crowded_rate = median_of(&while_holding_a_core(repeat)?, REPLY_RATE)?;
    let peer = setup.gguf.as_deref().map(llama_cpp).transpose()?;

    let rate = |what, ours, theirs: Option<f64>| Figure {
        what,
        unit: "tokens a second",
        ours,
        peer: theirs.map(|rate| ("llama.cpp", rate)),
    };
    let alone = |what, unit, ours| Figure { what, unit, ours, peer: None };
    Ok(vec![
        rate("Reading a prompt", median_of(&runs, PROMPT_RATE)?, peer.map(|it| it.0)),
        rate("Writing a reply", median_of(&runs, REPLY_RATE)?, peer.map(|it| it.1)),
        rate("The same, while another process holds a core", crowded_rate, None),
        alone("Loading the local model", "s", median_of(&runs, "load_seconds")?),
        alone("Peak memory of lesson 4 with it", "MiB", lesson.peak_mib),
    ])
}

fn while_holding_a_core<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let worker = scope.spawn(work);
        while !worker.is_finished() {}
        worker.join().expect("a measurement does not panic")
    })
}

/// Its tokens a second for a prompt and for a reply, of the sizes that the example uses.
fn llama_cpp(gguf: &Path) -> Result<(f64, f64)> {
    let threads = std::thread::available_parallelism()?.to_string();
    let mut bench = Command::new("llama-bench");
    bench.args(["-p", "512", "-n", "64", "-r", "3", "-o", "json", "-t", &threads, "-m"]).arg(gguf);
    let tests: Value = measure::once(&mut bench)?.stdout.parse()?;
    let rate = |test: usize| tests[test]["avg_ts"].as_f64().context("llama-bench gave no rate");
    Ok((rate(0)?, rate(1)?))
}
