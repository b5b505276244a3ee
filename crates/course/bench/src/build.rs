//! What a learner waits for: the first build, and a run when nothing has changed.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::json;
use tempfile::TempDir;
use xtask::{cargo, files};

use crate::measure::{self, Run};
use crate::setup::{self, Setup};
use crate::table::{Figure, Target};

pub fn warm_run() -> Result<Vec<Figure>> {
    let run = measure::median(cargo::command("xtask").args(["run", "2"]))?;
    Ok(vec![Figure {
        what: "`cargo xtask run 2` with nothing changed",
        unit: "s",
        ours: run.seconds,
        peer: None,
        target: Target::AtMost(1.0),
    }])
}

pub fn cold_build(setup: &Setup) -> Result<Vec<Figure>> {
    let course = |folder: &Path| cold(folder, [&["xtask", "run", "1"], &["xtask", "run"]]);
    let ours = course(&files::root())?;
    let theirs = setup.baseline.as_deref().map(course).transpose()?;

    let figure = |what, unit, value: fn(&[Run; 2]) -> f64, most| Figure {
        what,
        unit,
        ours: value(&ours),
        peer: theirs.as_ref().map(|runs| ("baseline", value(runs))),
        target: Target::RatioAtMost(most),
    };
    Ok(vec![
        figure("Cold build to lesson 1's output", "CPU-s", |[first, _]| first.cpu_seconds, 0.6),
        figure("On through every lesson", "s", |[first, rest]| first.seconds + rest.seconds, 1.25),
    ])
}

pub fn outside_build() -> Result<Vec<Figure>> {
    let project = readme_project()?;
    let [ours] = cold(project.path(), [&["build"]])?;
    let [theirs] = cold(&setup::peers().join("rig"), [&["build", "--bin=word_count"]])?;
    Ok(vec![Figure {
        what: "Cold build of the README's program",
        unit: "CPU-s",
        ours: ours.cpu_seconds,
        peer: Some(("rig", theirs.cpu_seconds)),
        target: Target::RatioAtMost(1.0),
    }])
}

/// What the README's `cargo add` lines make, without langchain-rust, at the course's versions.
fn readme_project() -> Result<TempDir> {
    let (project, root) = (TempDir::new()?, files::root());
    let (agent, tools) = (json!(root.join("crates/agent")), json!(root.join("crates/tools")));
    let manifest = format!(
        r#"package = {{ name = "word-count", edition = "2024" }}
        [workspace]
        [dependencies]
        agent-loop = {{ path = {agent}, default-features = false }}
        agent-tools = {{ path = {tools}, default-features = false }}
        schemars = "1"
        serde = {{ version = "1", features = ["derive"] }}
        tokio = {{ version = "1", features = ["full"] }}"#
    );
    let program = files::read(&root.join("crates/agent/examples/word_count.rs"))?;
    files::write(&project.path().join("Cargo.toml"), &manifest)?;
    files::write(&project.path().join("src/main.rs"), &program)?;
    fs::copy(root.join("Cargo.lock"), project.path().join("Cargo.lock"))?;
    Ok(project)
}

/// Runs Cargo in `folder` with each list of arguments in turn, starting from an empty target folder.
fn cold<const N: usize>(folder: &Path, steps: [&[&str]; N]) -> Result<[Run; N]> {
    // Download first, so that only the build is timed.
    measure::once(cargo::command("fetch").current_dir(folder))?;
    let target = TempDir::new()?;
    let runs = steps.iter().map(|args| {
        let mut step = cargo::command(args[0]);
        step.args(&args[1..])
            .current_dir(folder)
            .env("CARGO_TARGET_DIR", target.path())
            .env("CARGO_BUILD_BUILD_DIR", target.path())
            // A compiler cache would make the build warm.
            .env("RUSTC_WRAPPER", "");
        measure::once(&mut step)
    });
    Ok(runs.collect::<Result<Vec<_>>>()?.try_into().ok().expect("each step has one run"))
}
