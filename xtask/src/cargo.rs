//! Calls Cargo, always in a way that reuses what is already compiled.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{files, openssl};

/// How the variables begin with which `cargo run` and `cargo test` describe a package to its
/// program. Some build scripts watch them, so passing them on would recompile half the workspace.
const PACKAGE_VARIABLES: [&str; 3] = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_BIN_"];

/// The package of the local model, which takes minutes to compile.
pub const LOCAL_PACKAGE: &str = "agent-local";
/// Selects every other package. Nobody compiles the local model without asking for it.
pub const WITHOUT_LOCAL: [&str; 3] = ["--workspace", "--exclude", LOCAL_PACKAGE];
/// Gives every lesson a working `--local`.
pub const LOCAL_FEATURE: &str = "--features=agent-lesson/local";

/// `cargo SUBCOMMAND` in the workspace's root.
pub fn command(subcommand: &str) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.arg(subcommand).current_dir(files::root());
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if PACKAGE_VARIABLES.iter().any(|start| text.starts_with(start)) {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// `cargo SUBCOMMAND --workspace`, to be narrowed with `--bin` or `--test`.
///
/// Cargo chooses features from the packages selected, so each `--package` would compile its own
/// langchain-rust. Selecting them all gives one set of features and one build.
pub fn workspace(subcommand: &str) -> Result<Command> {
    let mut cargo = command(subcommand);
    cargo.args(WITHOUT_LOCAL).args(openssl::feature_flags()?);
    Ok(cargo)
}

/// The same, with the local model's own package.
pub fn whole_workspace(subcommand: &str) -> Result<Command> {
    let mut cargo = command(subcommand);
    cargo.arg("--workspace").args(openssl::feature_flags()?);
    Ok(cargo)
}

/// Runs a command to its end and says whether it succeeded.
pub fn succeeds(command: &mut Command) -> Result<bool> {
    let status = command.status().with_context(|| cannot_start(command))?;
    Ok(status.success())
}

/// Builds the binary `name` and returns its path.
pub fn binary(name: &str) -> Result<PathBuf> {
    program(name, &["--bin", name])
}

/// The same for a run with `args`: with the local model if they ask for it.
pub fn binary_for(name: &str, args: &[impl AsRef<OsStr>]) -> Result<PathBuf> {
    let mut flags = args.iter().map(AsRef::as_ref).take_while(|arg| *arg != "--");
    if flags.any(|flag| flag == "--local") {
        return program(name, &["--bin", name, LOCAL_FEATURE]);
    }
    binary(name)
}

/// Builds the program `name`, which `flags` select, and returns its path.
pub fn program(name: &str, flags: &[&str]) -> Result<PathBuf> {
    built(name, workspace("build")?.args(flags))
}

/// Runs `build`, and returns the path of the program `name` that it makes.
pub fn built(name: &str, build: &mut Command) -> Result<PathBuf> {
    let artifacts = compile(build)?
        .with_context(|| format!("{name} does not build: see Cargo's errors above"))?;
    let binary = artifacts.iter().find_map(executable);
    binary.with_context(|| format!("Cargo built no binary called {name}"))
}

/// Builds the test targets that `selection` names, and returns the programs that belong to the
/// package `package`. `None` means that Cargo has printed errors instead.
pub fn tests(package: &str, selection: &[&str]) -> Result<Option<Vec<PathBuf>>> {
    let manifest = describe(package)?["manifest_path"].take();
    let cargo = if package == LOCAL_PACKAGE { whole_workspace } else { workspace };
    let artifacts = compile(cargo("test")?.arg("--no-run").args(selection))?;
    Ok(artifacts.map(|all| {
        let wanted = |artifact: &&Value| {
            artifact["profile"]["test"] == true && artifact["manifest_path"] == manifest
        };
        all.iter().filter(wanted).filter_map(executable).collect()
    }))
}

/// What `cargo metadata` says about one package of the workspace.
pub fn describe(package: &str) -> Result<Value> {
    let metadata = messages(command("metadata").args(["--no-deps", "--format-version=1"]))?
        .context("Cargo cannot read the workspace: see its errors above")?;
    let mut packages = metadata.iter().filter_map(|it| it["packages"].as_array()).flatten();
    let found = packages.find(|candidate| candidate["name"] == package).cloned();
    found.with_context(|| format!("no package is called {package}: name it after its folder"))
}

fn compile(cargo: &mut Command) -> Result<Option<Vec<Value>>> {
    messages(cargo.arg("--message-format=json-render-diagnostics"))
}

/// Cargo's JSON lines, if it succeeds. Its progress and errors go straight to stderr.
fn messages(cargo: &mut Command) -> Result<Option<Vec<Value>>> {
    let output = cargo.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| cannot_start(cargo))?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    let messages = stdout.lines().filter_map(|line| line.parse().ok());
    Ok(output.status.success().then(|| messages.collect()))
}

fn executable(artifact: &Value) -> Option<PathBuf> {
    artifact["executable"].as_str().map(PathBuf::from)
}

/// The message for a program that could not be started.
pub fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}
