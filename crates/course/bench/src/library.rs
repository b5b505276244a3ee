//! Lesson 3's library: embedding, the vector scan and a whole `search`.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use xtask::cargo;

use crate::measure;
use crate::setup::Setup;
use crate::table::{Figure, Target};

pub fn embed(setup: &Setup) -> Result<Vec<Figure>> {
    let scifact = setup.scifact.as_ref().context("name the SciFact folder with --scifact DIR")?;
    let corpus = scifact.join("corpus.jsonl");
    ensure!(corpus.exists(), "{} is missing: correct --scifact", corpus.display());
    let mut ours = example(setup.profile())?;
    // `cargo xtask run` uses the dev profile, so that is the speed that a learner sees.
    let mut dev = example("dev")?;
    let mut peer = setup.peer("embed.py")?;

    let mut programs = vec![ours.arg("embed").arg(&corpus), dev.arg("embed").arg(&corpus)];
    programs.extend(peer.as_mut().map(|(script, _folder)| script.arg(&corpus)));
    let rates = measure::in_turns(&mut programs, "documents_per_second")?;

    let figure = |what, ours, peer, least| Figure {
        what,
        unit: "a second",
        ours,
        peer,
        target: Target::RatioAtLeast(least),
    };
    let peer = rates.get(2).map(|&rate| ("ONNX Runtime", rate));
    let mut figures = vec![figure("Embedding SciFact abstracts", rates[0], peer, 1.0)];
    if !setup.dev {
        let release = Some(("release", rates[0]));
        figures.push(figure("The same in the dev profile", rates[1], release, 0.8));
    }
    Ok(figures)
}

pub fn top_five(setup: &Setup) -> Result<Vec<Figure>> {
    let (mut ours, mut peer) = (example(setup.profile())?, setup.peer("top5.py")?);
    let mut programs = vec![ours.arg("scan")];
    programs.extend(peer.as_mut().map(|(script, _folder)| script));
    let times = measure::in_turns(&mut programs, "top_5_ms")?;
    Ok(vec![Figure {
        what: "Exact top 5 of 100,000 vectors",
        unit: "ms",
        ours: times[0],
        peer: times.get(1).map(|&time| ("numpy", time)),
        target: Target::RatioAtMost(1.5),
    }])
}

pub fn search(setup: &Setup) -> Result<Vec<Figure>> {
    let (mut lesson, _folder) = setup.lesson("mongodb-vector-search")?;
    let run = measure::median(lesson.args(["search", "How do I back up a database?", "--json"]))?;
    let results: Vec<serde_json::Value> = serde_json::from_str(&run.stdout)?;
    ensure!(!results.is_empty(), "the search found nothing, so its time means nothing");
    Ok(vec![Figure {
        what: "One `search` on the sample pages, whole process",
        unit: "s",
        ours: run.seconds,
        peer: None,
        target: Target::AtMost(0.5),
    }])
}

/// `crates/library/examples/bench.rs`, which times the library from the inside.
fn example(profile: &str) -> Result<Command> {
    Ok(Command::new(cargo::program("bench", &["--example", "bench", "--profile", profile])?))
}
