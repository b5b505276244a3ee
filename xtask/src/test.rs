//! `test`: the workspace's tests. One of them, `tests/snapshots.rs`, runs the lessons.

use std::path::Path;
use std::process::Command;
use std::slice;

use anstream::eprintln;
use anyhow::{Context, Result, bail, ensure};

use crate::lesson::Lesson;
use crate::terminal::{GREEN, paint};
use crate::{cargo, files, snapshot};

/// Runs the tests. `ignored` adds those marked `#[ignore]`, the adapters' and the local model's.
pub fn all(ignored: bool) -> Result<()> {
    let lessons = Lesson::all()?;
    forget_changes(&lessons)?;
    let mut passed = cargo::succeeds(cargo_test(ignored)?.arg("--").arg(harness_flag(ignored)))?;
    if ignored {
        let mut build = cargo_test(false)?;
        let folder = files::root().join("crates/local");
        passed &= package("agent-local", &folder, build.arg("--workspace"), ignored)?;
    } else {
        eprintln!("Skipped: the tests of the local model and of the adapters to langchain-rust.");
    }
    conclude(passed, &lessons)
}

/// Runs one lesson's tests and compares its output with its snapshot.
pub fn one(lesson: &Lesson, ignored: bool) -> Result<()> {
    let lessons = slice::from_ref(lesson);
    forget_changes(lessons)?;
    let mut passed = package(&lesson.name, &lesson.folder(), &mut cargo_test(ignored)?, ignored)?;
    let mut snapshots = cargo_test(false)?;
    snapshots.args(["--test", "snapshots"]).env(snapshot::ONLY_LESSON, &lesson.id);
    passed &= cargo::succeeds(&mut snapshots)?;
    conclude(passed, lessons)
}

/// Runs the tests of one package, and says whether they passed.
fn package(name: &str, folder: &Path, build: &mut Command, ignored: bool) -> Result<bool> {
    let programs = cargo::tests(name, build.args(test_targets(name)?))?
        .context("the tests do not build: see Cargo's errors above")?;

    let mut passed = true;
    for program in programs {
        let mut tests = Command::new(program);
        tests.current_dir(folder).env("CARGO_MANIFEST_DIR", folder);
        passed &= cargo::succeeds(tests.arg(harness_flag(ignored)))?;
    }
    Ok(passed)
}

/// Drops what an earlier run left for review, which would outlive a run that does not compile.
fn forget_changes(lessons: &[Lesson]) -> Result<()> {
    lessons.iter().try_for_each(|lesson| files::remove(&snapshot::pending(lesson)))
}

fn cargo_test(with_langchain: bool) -> Result<Command> {
    let select = if with_langchain { cargo::with_langchain } else { cargo::workspace };
    let mut cargo = select("test")?;
    cargo.args(with_langchain.then_some(cargo::OTEL_FEATURE));
    // The snapshots are tested last, and an earlier failure should not hide their diff.
    cargo.arg("--no-fail-fast").env_remove(snapshot::ONLY_LESSON);
    // Where `CI` is set, insta would leave nothing for `review`.
    cargo.env("INSTA_UPDATE", "new");
    Ok(cargo)
}

/// Many tests mostly wait for a process or a server, so two of them share a core. The ignored ones
/// run models and loads, which need theirs.
fn harness_flag(ignored: bool) -> String {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    if ignored { "--include-ignored".into() } else { format!("--test-threads={}", 2 * cores) }
}

/// The flags that select what `cargo test --package NAME` would, doc tests aside.
fn test_targets(name: &str) -> Result<Vec<String>> {
    let package = cargo::describe(name)?;
    let targets = package["targets"].as_array().into_iter().flatten();
    let flags = targets.filter(|target| target["test"] == true).filter_map(|target| {
        Some(match target["kind"][0].as_str()? {
            "lib" => "--lib".to_owned(),
            kind => format!("--{kind}={}", target["name"].as_str()?),
        })
    });
    let flags: Vec<String> = flags.collect();
    // With no flag at all, Cargo would build the tests of every package.
    ensure!(!flags.is_empty(), "{name} has no test target");
    Ok(flags)
}

fn conclude(passed: bool, lessons: &[Lesson]) -> Result<()> {
    if passed {
        eprintln!("{}", paint(GREEN, "All tests passed."));
        return Ok(());
    }
    let changed = lessons.iter().filter(|it| snapshot::pending(it).exists());
    let ids: Vec<&str> = changed.map(|lesson| lesson.id.as_str()).collect();
    ensure!(!ids.is_empty(), "some tests failed: see above");
    bail!(
        "the output of {} is new or has changed. If you meant it, run `cargo xtask review`",
        ids.join(", ")
    )
}
