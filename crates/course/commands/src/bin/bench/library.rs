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
    let (ours, peer) = in_turns(setup, "embed", "embed.py", &[&corpus], "documents_per_second")?;
    let peer = peer.map(|rate| ("ONNX Runtime", rate));
    Ok(vec![Figure { what: "Embedding SciFact abstracts", unit: "a second", ours, peer }])
}

pub fn top_five(setup: &Setup) -> Result<Vec<Figure>> {
    let (ours, peer) = in_turns(setup, "scan", "top5.py", &[], "top_5_ms")?;
    let peer = peer.map(|time| ("numpy", time));
    Ok(vec![Figure { what: "Exact top 5 of 100,000 vectors", unit: "ms", ours, peer }])
}

/// The medians that the example's `task` and the peer's `script` report as `name`. They run
/// alternately, so that a slow minute on the machine slows both.
fn in_turns(
    setup: &Setup,
    task: &str,
    script: &str,
    inputs: &[&Path],
    name: &str,
) -> Result<(f64, Option<f64>)> {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    let (mut example, _folder) = setup.program("--example", "bench")?;
    example.arg(task).args(inputs);
    for _ in 0..measure::RUNS {
        ours.push(measure::once(&mut example)?);
        if let Some((mut peer, _folder)) = setup.peer(script)? {
            theirs.push(measure::once(peer.args(inputs))?);
        }
    }
    let peer = (!theirs.is_empty()).then(|| measure::median_of(&theirs, name)).transpose()?;
    Ok((measure::median_of(&ours, name)?, peer))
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
