//! `run`, `doctor` and `bench`: build a binary, then give it the terminal.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anstream::eprintln;
use anyhow::{Context, Result, ensure};

use crate::lesson::Lesson;
use crate::terminal::heading;
use crate::{cargo, files};

/// Runs every lesson. Each is built just before it runs, so the first does not wait for the rest.
pub fn all(args: &[OsString]) -> Result<()> {
    let mut failed = Vec::new();
    for lesson in Lesson::all()? {
        heading(lesson.title());
        let binary = cargo::binary_for(&lesson.name, args)?;
        if !cargo::succeeds(Command::new(binary).args(args))? {
            failed.push(lesson.id);
        }
    }
    ensure!(failed.is_empty(), "{} failed: see above", failed.join(", "));
    if let (Some(first), []) = (Lesson::all()?.first(), args) {
        heading("Where to start");
        eprintln!(
            "Read {}, and then try its exercise: `cargo xtask check {}`.\n\
             `cargo xtask list` shows how far you have come.",
            files::shown(&first.readme()),
            first.number
        );
    }
    Ok(())
}

/// Runs a binary of the workspace in the user's folder, and ends with its exit code.
pub fn program(name: &str, args: &[OsString]) -> Result<ExitCode> {
    let mut command = Command::new(cargo::binary_for(name, args)?);
    hand_over(command.args(args)).with_context(|| cargo::cannot_start(&command))
}

/// Replaces this process with the program, so that signals reach it and the shell waits while it
/// handles Ctrl-C.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

/// Waits for the program. Windows sends Ctrl-C to every process on the console.
#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> std::io::Result<ExitCode> {
    let code = command.status()?.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}
