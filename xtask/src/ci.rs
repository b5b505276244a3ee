//! `ci`: every check, the quickest first. A failure does not stop the checks after it.

use std::process::Command;

use anstream::eprintln;
use anyhow::{Result, ensure};

use crate::exercise::{self, Answer, Verdict};
use crate::lesson::Lesson;
use crate::terminal::{GREEN, RED, heading, paint};
use crate::{cargo, files, sync, test};

/// Runs every check. `ignored` adds the tests marked `#[ignore]`, langchain-rust and the local model.
pub fn ci(ignored: bool) -> Result<()> {
    let mut failed = Vec::new();
    let mut step = |name: &str, check: &dyn Fn() -> Result<()>| {
        heading(name);
        if let Err(error) = check() {
            eprintln!("{} {error:#}", paint(RED, "error:"));
            failed.push(name.to_owned());
        }
    };
    step("rustfmt", &rustfmt);
    step("clippy", &|| clippy(ignored));
    step("rustdoc", &|| rustdoc(ignored));
    step("tests", &|| test::all(ignored));
    for lesson in Lesson::all()? {
        step(&format!("exercise {}", lesson.number), &|| prove_exercise(&lesson));
    }
    step("prose", &prose);

    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    eprintln!("\n{}", paint(GREEN, "Every check passed."));
    Ok(())
}

fn rustfmt() -> Result<()> {
    let formatted = cargo::succeeds(cargo::command("fmt").args(["--all", "--check"]))?;
    ensure!(formatted, "rustfmt failed. To format the code, run `cargo fmt --all`");
    Ok(())
}

/// `cargo SUBCOMMAND` on the workspace, with or without langchain-rust and the local model.
fn cargo_on(subcommand: &str, everything: bool) -> Result<Command> {
    if !everything {
        return cargo::workspace(subcommand);
    }
    let mut cargo = cargo::with_langchain(subcommand)?;
    // `my-agent` is the template.
    cargo.args(["--workspace", cargo::LOCAL_FEATURE, "--features=my-agent/local"]);
    cargo.arg("--features=agent-kit/cli-answers,agent-kit/cli-documents,agent-kit/eval");
    cargo.arg("--features=agent-kit/folder,agent-kit/mcp,agent-kit/mongodb,agent-kit/sqlite");
    cargo.arg(cargo::OTEL_FEATURE);
    Ok(cargo)
}

fn clippy(everything: bool) -> Result<()> {
    // `--all-targets` leaves out targets with `test = false`, and overrides a pattern beside it.
    for targets in ["--all-targets", "--test=*"] {
        let mut clippy = cargo_on("clippy", everything)?;
        clippy.args([targets, "--keep-going", "--", "--deny=warnings"]);
        ensure!(cargo::succeeds(&mut clippy)?, "clippy failed: see above");
    }
    Ok(())
}

fn rustdoc(everything: bool) -> Result<()> {
    let mut doc = cargo_on("doc", everything)?;
    doc.args(["--no-deps", "--keep-going"]).env("RUSTDOCFLAGS", "--deny=warnings");
    ensure!(cargo::succeeds(&mut doc)?, "rustdoc failed: see above");
    Ok(())
}

fn prose() -> Result<()> {
    for readme in Lesson::all()?.iter().map(Lesson::readme) {
        let path = files::shown(&readme);
        ensure!(readme.exists(), "{path} is missing: see docs/adding-a-lesson.md");
    }
    sync::sync(sync::Mode::Check, &[])
}

/// Proves that the checks tell the three answers apart, and that there are hints.
fn prove_exercise(lesson: &Lesson) -> Result<()> {
    exercise::hints(lesson)?;
    for answer in [Answer::Exercise, Answer::Solution, Answer::Wrong] {
        let verdict = exercise::judge(lesson, answer)?;
        let (holds, claim) = match answer {
            Answer::Exercise => (verdict == Verdict::NotStarted, "reach a `todo!()` in rule 1"),
            Answer::Solution => (matches!(verdict, Verdict::Solved { .. }), "keep every rule"),
            Answer::Wrong => (matches!(verdict, Verdict::Breaks { .. }), "break a rule"),
        };
        let file = files::shown(&answer.path(lesson));
        ensure!(holds, "{file} has to {claim}, but its verdict is:\n{}", verdict.describe(&file));
        if let Verdict::Solved { at_work, .. } = verdict {
            ensure!(!at_work.is_empty(), "checks.rs needs a test `at_work` that prints a run");
        }
        eprintln!("{file} does {claim}.");
    }
    Ok(())
}
