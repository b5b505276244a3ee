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
    let rate = |program: &mut Command| {
        measure::once(program.arg(&corpus))?.reported("documents_per_second")
    };
    let figure = |what, ours, peer, least| Figure {
        what,
        unit: "a second",
        ours,
        peer,
        target: Target::RatioAtLeast(least),
    };

    let ours = rate(example(setup.profile())?.arg("embed"))?;
    let peer = setup.peer("embed.py")?.map(|(mut script, _folder)| rate(&mut script));
    let peer = peer.transpose()?.map(|rate| ("ONNX Runtime", rate));
    let mut figures = vec![figure("Embedding SciFact abstracts", ours, peer, 1.0)];
    if !setup.dev {
        // `cargo xtask run` uses the dev profile, so that is the speed that a learner sees.
        let dev = rate(example("dev")?.arg("embed"))?;
        figures.push(figure("The same in the dev profile", dev, Some(("release", ours)), 0.8));
    }
    Ok(figures)
}

pub fn top_five(setup: &Setup) -> Result<Vec<Figure>> {
    let milliseconds = |program: &mut Command| measure::once(program)?.reported("top_5_ms");
    let ours = milliseconds(example(setup.profile())?.arg("scan"))?;
    let peer = setup.peer("top5.py")?.map(|(mut script, _folder)| milliseconds(&mut script));
    Ok(vec![Figure {
        what: "Exact top 5 of 100,000 vectors",
        unit: "ms",
        ours,
        peer: peer.transpose()?.map(|time| ("numpy", time)),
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
