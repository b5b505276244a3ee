//! The flags that say what to measure with, and the programs that they lead to.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;
use xtask::{cargo, files, sandbox};

/// One set of features for the programs that are measured. It leaves out MongoDB and the readers,
/// which take minutes to optimise.
const SELECTION: &str = "-p research-agent -p agent-loop -p agent-library -p agent-stores \
    --no-default-features --features agent-stores/sqlite";

#[derive(clap::Args)]
pub struct Setup {
    /// A Python with the packages in crates/course/commands/peers/requirements.txt, to measure the peers
    #[arg(long, value_name = "PATH", value_parser = program_path)]
    python: Option<PathBuf>,

    /// A folder with SciFact's corpus.jsonl: one object a line, with `title` and `body`
    #[arg(long, value_name = "DIR", value_parser = |text: &str| path::absolute(text))]
    pub scifact: Option<PathBuf>,

    /// The local model as a Q8_0 GGUF file, to measure it with the `llama-bench` on PATH
    #[arg(long, value_name = "FILE")]
    pub gguf: Option<PathBuf>,

    /// Another checkout of the course, such as the last release, to compare `search` and the cold build with
    #[arg(long, value_name = "DIR", value_parser = |text: &str| path::absolute(text))]
    pub baseline: Option<PathBuf>,

    /// Measure the dev profile instead of a release build
    #[arg(long)]
    pub dev: bool,
}

impl Setup {
    pub fn profile(&self) -> &'static str {
        if self.dev { "dev" } else { "release" }
    }

    /// Builds the `--bin` or `--example` of this name, and returns its command and the folder that
    /// it runs in.
    pub fn program(&self, kind: &str, name: &str) -> Result<(Command, TempDir)> {
        let mut build = cargo::command("build");
        build.args(SELECTION.split(' ')).args([kind, name, "--profile", self.profile()]);
        sandbox::isolated(&cargo::built(name, &mut build)?)
    }

    /// The same for a script in `peers/`, if there is a Python to run it.
    pub fn peer(&self, script: &str) -> Result<Option<(Command, TempDir)>> {
        let Some(python) = &self.python else {
            return Ok(None);
        };
        let (mut command, folder) = sandbox::isolated(python)?;
        command.arg(peers().join(script));
        Ok(Some((command, folder)))
    }
}

/// The folder of the programs that ours are compared with.
pub fn peers() -> PathBuf {
    files::root().join("crates/course/commands/peers")
}

/// Programs run in a folder of their own, so a path has to be absolute. A bare name is looked up in
/// `PATH`.
fn program_path(text: &str) -> std::io::Result<PathBuf> {
    match Path::new(text).components().count() {
        1 => Ok(text.into()),
        _ => path::absolute(text),
    }
}
