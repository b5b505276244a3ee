//! Runs a lesson so that its output is the same on every machine: no keys, no `.env`, no stdin, no
//! colour and none of the learner's files.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::cargo;
use crate::lesson::Lesson;

/// The stdout of a lesson's demonstration, which has to succeed.
pub fn demonstration(lesson: &Lesson) -> Result<String> {
    let (mut command, _folder) = isolated(&cargo::binary(&lesson.name)?)?;
    let output = command.output().with_context(|| cargo::cannot_start(&command))?;
    ensure!(
        output.status.success(),
        "the demonstration failed ({}):\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// What a terminal would show for a run with `args` and the input `typed`: stdout and stderr,
/// whatever the exit code.
pub fn transcript(lesson: &Lesson, args: &[String], typed: &str) -> Result<String> {
    let (mut command, _folder) = isolated(&cargo::binary_for(&lesson.name, args)?)?;
    // One pipe for both streams keeps their lines in order.
    let (mut reader, writer) = io::pipe()?;
    command.args(args).stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = command.spawn().with_context(|| cargo::cannot_start(&command))?;
    // The command holds the pipe open, and reading ends only when every writer has gone.
    drop(command);
    // The lesson may end without reading it all, which the transcript will show.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(typed.as_bytes()));
    let mut text = String::new();
    reader.read_to_string(&mut text)?;
    child.wait()?;
    Ok(text)
}

/// A command for `program`, and the folder that it runs in, which lasts until it is dropped.
pub fn isolated(program: &Path) -> Result<(Command, TempDir)> {
    let folder = TempDir::new().context("cannot make a temporary folder")?;
    // A lesson reads the nearest `.env`, so an empty one hides any in the folders above.
    fs::write(folder.path().join(".env"), "")?;

    let mut command = Command::new(program);
    command
        .current_dir(&folder)
        .stdin(Stdio::null())
        .env_clear()
        .envs(env::vars_os().filter(|(name, _)| passes_through(&name.to_string_lossy())))
        .env("NO_COLOR", "1");
    Ok((command, folder))
}

/// Whether a program needs this variable to start, or to download and cache a model.
fn passes_through(name: &str) -> bool {
    const UNIX: [&str; 5] = ["PATH", "HOME", "TMPDIR", "XDG_CACHE_HOME", "LD_LIBRARY_PATH"];
    const WINDOWS: [&str; 5] = ["SYSTEMROOT", "USERPROFILE", "LOCALAPPDATA", "TEMP", "TMP"];
    // Lesson 13 runs Cargo.
    const RUST: [&str; 2] = ["CARGO_HOME", "RUSTUP_HOME"];
    let name = name.to_uppercase();
    UNIX.contains(&name.as_str())
        || WINDOWS.contains(&name.as_str())
        || RUST.contains(&name.as_str())
        || name.starts_with("HF_")
        || name.starts_with("SSL_CERT_")
        || name.ends_with("_PROXY")
}
