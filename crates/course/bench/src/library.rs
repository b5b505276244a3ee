//! Lesson 3's library: embedding, the vector scan and a whole `search`.
//!
//! The first two run `crates/library/examples/bench.rs`, which times the library from the inside.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xtask::{cargo, files, sandbox};

use crate::measure;
use crate::setup::Setup;
use crate::table::Figure;

pub fn embed(setup: &Setup) -> Result<Vec<Figure>> {
    let scifact = setup.scifact.as_ref().context("name the SciFact folder with --scifact DIR")?;
    let corpus = scifact.join("corpus.jsonl");
    ensure!(corpus.exists(), "{} is missing: correct --scifact", corpus.display());
    let ((mut ours, _folder), mut peer) =
        (setup.program("--example", "bench")?, setup.peer("embed.py")?);
    let mut programs = vec![ours.arg("embed").arg(&corpus)];
    programs.extend(peer.as_mut().map(|(script, _folder)| script.arg(&corpus)));
    let rates = measure::in_turns(&mut programs, "documents_per_second")?;
    let peer = rates.get(1).map(|&rate| ("ONNX Runtime", rate));
    Ok(vec![Figure { what: "Embedding SciFact abstracts", unit: "a second", ours: rates[0], peer }])
}

pub fn top_five(setup: &Setup) -> Result<Vec<Figure>> {
    let ((mut ours, _folder), mut peer) =
        (setup.program("--example", "bench")?, setup.peer("top5.py")?);
    let mut programs = vec![ours.arg("scan")];
    programs.extend(peer.as_mut().map(|(script, _folder)| script));
    let times = measure::in_turns(&mut programs, "top_5_ms")?;
    let peer = times.get(1).map(|&time| ("numpy", time));
    Ok(vec![Figure { what: "Exact top 5 of 100,000 vectors", unit: "ms", ours: times[0], peer }])
}

pub fn search(setup: &Setup) -> Result<Vec<Figure>> {
    let seconds = |checkout: &Path| {
        let (name, mut build) = ("mongodb-vector-search", cargo::workspace("build")?);
        build.args(["--bin", name, "--profile", setup.profile()]).current_dir(checkout);
        let (mut lesson, _folder) = sandbox::isolated(&cargo::built(name, &mut build)?)?;
        let run =
            measure::median(lesson.args(["search", "How do I back up a database?", "--json"]))?;
        let results: Vec<serde_json::Value> = serde_json::from_str(&run.stdout)?;
        ensure!(!results.is_empty(), "the search found nothing, so its time means nothing");
        Ok(run.seconds)
    };
    Ok(vec![Figure {
        what: "One `search` on the sample pages, whole process",
        unit: "s",
        ours: seconds(&files::root())?,
        peer: setup.baseline.as_deref().map(seconds).transpose()?.map(|it| ("baseline", it)),
    }])
}
