//! What a learner waits for: the first build.

use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;
use xtask::{cargo, files};

use crate::measure::{self, Run};
use crate::setup::Setup;
use crate::table::{Figure, Pair};

pub fn cold_build(setup: &Setup) -> Result<Vec<Figure>> {
    let ours = from_cold(&files::root())?;
    let peer = setup.baseline.as_deref().map(from_cold).transpose()?;
    let runs = Pair { ours, peer_name: "baseline", peer };
    Ok(vec![
        runs.figure("From a fresh clone to lesson 1's output", "s", |[first, _]| first.seconds),
        runs.figure("Its CPU time", "s", |[first, _]| first.cpu_seconds),
        runs.figure("On through every lesson", "s", |[first, rest]| first.seconds + rest.seconds),
        runs.figure("Its CPU time", "s", |[first, rest]| first.cpu_seconds + rest.cpu_seconds),
    ])
}

/// Runs lesson 1 and then every lesson, starting from an empty target folder.
fn from_cold(checkout: &Path) -> Result<[Run; 2]> {
    // Download first, so that only the build is timed.
    measure::once(cargo::command("fetch").current_dir(checkout))?;
    let target = TempDir::new()?;
    let xtask = |args: &[&str]| {
        let mut xtask = cargo::command("xtask");
        xtask.args(args).current_dir(checkout);
        xtask.env("CARGO_TARGET_DIR", target.path()).env("CARGO_BUILD_BUILD_DIR", target.path());
        // A compiler cache would make the build warm.
        measure::once(xtask.env("RUSTC_WRAPPER", ""))
    };
    Ok([xtask(&["run", "1"])?, xtask(&["run"])?])
}
