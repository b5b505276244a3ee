//! What a learner waits for: the first build, and a run when nothing has changed.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;
use xtask::{cargo, files};

use crate::measure;
use crate::table::{Figure, Target};

/// A crate with only the dependency that the course cannot do without. The course's lock file,
/// copied beside it, decides the versions.
const BASELINE_MANIFEST: &str = r#"
package = { name = "baseline", edition = "2024" }
dependencies = { langchain-rust = "*" }
profile = { dev = { debug = false } }
workspace = {}
"#;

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

pub fn cold_build() -> Result<Vec<Figure>> {
    let baseline = TempDir::new()?;
    let folder = baseline.path();
    files::write(&folder.join("Cargo.toml"), BASELINE_MANIFEST)?;
    files::write(&folder.join("src/main.rs"), "fn main() {}\n")?;
    fs::copy(files::root().join("Cargo.lock"), folder.join("Cargo.lock"))?;

    let theirs = cold_cpu_seconds(&mut cargo::command("build"), folder)?;
    let ours = cold_cpu_seconds(cargo::command("xtask").args(["run", "1"]), &files::root())?;
    Ok(vec![Figure {
        what: "Cold build to lesson 1's output",
        unit: "CPU-s",
        ours,
        peer: Some(("langchain-rust alone", theirs)),
        target: Target::RatioAtMost(1.3),
    }])
}

fn cold_cpu_seconds(build: &mut Command, folder: &Path) -> Result<f64> {
    // Downloading is not building.
    measure::once(cargo::command("fetch").current_dir(folder))?;
    let target = TempDir::new()?;
    build
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", target.path())
        .env("CARGO_BUILD_BUILD_DIR", target.path())
        // A compiler cache would make the build warm.
        .env("RUSTC_WRAPPER", "");
    Ok(measure::once(build)?.cpu_seconds)
}
