//! A demonstration: command lines that are typed for the user. Each runs this program again.

use std::{
    env,
    io::{Write, stdout},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use crate::say;

/// One command line of a demonstration.
#[derive(Debug, Clone, Copy)]
pub struct Step<'a> {
    title: &'a str,
    args: &'a [&'a str],
    typed: &'a [&'a str],
    should_fail: bool,
    is_the_json: bool,
}

impl<'a> Step<'a> {
    /// `title` says what is happening. `args` must ask for something other than the demonstration.
    pub const fn new(title: &'a str, args: &'a [&'a str]) -> Self {
        Self { title, args, typed: &[], should_fail: false, is_the_json: false }
    }

    /// Gives the command these lines as its input. Its questions are shown with its output.
    pub const fn typing(self, typed: &'a [&'a str]) -> Self {
        Self { typed, ..self }
    }

    /// The command is meant to fail. Its error is shown with its output.
    pub const fn failing(self) -> Self {
        Self { should_fail: true, ..self }
    }

    /// Under `--json`, this step's output is all that is printed. By default that is the last's.
    pub const fn for_json(self) -> Self {
        Self { is_the_json: true, ..self }
    }

    fn run(&self, program: &Path, folder: &Path, is_shown: bool) -> Result<()> {
        let mut command = Command::new(program);
        command.args(env::args_os().skip(1)).args(self.args);
        command.current_dir(folder).stdin(Stdio::piped());
        if !is_shown {
            command.stdout(Stdio::null());
        }
        if (self.should_fail || !self.typed.is_empty()) && !wants_json() {
            command.stderr(stdout());
        }
        let mut child = command.spawn().context("cannot start this program again")?;
        let input: String = self.typed.iter().map(|line| format!("{line}\n")).collect();
        // A command may end without reading it all. Its exit code says whether that is wrong.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
        let outcome = if self.should_fail { "was meant to fail" } else { "failed" };
        let succeeded = child.wait()?.success();
        ensure!(succeeded != self.should_fail, "the step {:?} {outcome}.", self.title);
        Ok(())
    }
}

/// Prints and runs each step, in one temporary folder. The user's own flags are passed on.
pub fn demonstrate(steps: &[Step]) -> Result<()> {
    demonstrate_in(tempfile::tempdir()?, steps)
}

/// The same, in `folder`. Steps that write nothing can use `"."`, where the user's paths hold.
pub fn demonstrate_in(folder: impl AsRef<Path>, steps: &[Step]) -> Result<()> {
    let program = env::current_exe()?;
    let name = program.file_stem().unwrap_or_default().display();
    let the_json = steps.iter().position(|step| step.is_the_json).or(steps.len().checked_sub(1));
    for (index, step) in steps.iter().enumerate() {
        if !wants_json() {
            let args = users_flags().into_iter().chain(step.args.iter().map(|&arg| arg.into()));
            let typed: Vec<_> = args.map(|arg| quoted(&arg)).collect();
            let gap = if index == 0 { "" } else { "\n" };
            say!("{gap}# {}.\n$ {name} {}", step.title, typed.join(" "));
        }
        step.run(&program, folder.as_ref(), !wants_json() || the_json == Some(index))?;
    }
    Ok(())
}

/// The user's own flags as they are shown: an address may hold a password, and `--key-variable` a
/// key that was pasted by mistake.
fn users_flags() -> Vec<String> {
    let args = Vec::from_iter(env::args_os().map(|arg| arg.to_string_lossy().into_owned()));
    let shown = |[before, arg]: &[String; 2]| match arg.split_once('=') {
        Some((flag, value)) if flag.starts_with("--") && is_secret(flag, value) => {
            format!("{flag}=…")
        }
        _ if is_secret(before, arg) => "…".into(),
        _ => arg.clone(),
    };
    args.array_windows().map(shown).collect()
}

fn is_secret(flag: &str, value: &str) -> bool {
    flag == "--key-variable" || value.contains("://")
}

fn wants_json() -> bool {
    env::args_os().any(|arg| arg == "--json")
}

fn quoted(arg: &str) -> String {
    match (arg.contains('"'), arg.contains(' ')) {
        (true, _) => format!("'{arg}'"),
        (_, true) => format!("\"{arg}\""),
        _ => arg.into(),
    }
}
