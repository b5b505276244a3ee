//! Calls Cargo, always in a way that reuses what is already compiled.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{files, openssl};

/// The prefixes of the variables in which `cargo run` and `cargo test` describe a package. Some
/// build scripts watch them, so passing them on would recompile half the workspace.
const PACKAGE_VARIABLES: [&str; 3] = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_BIN_"];

/// Leaves out langchain-rust. The local model is not among the workspace's default members.
pub const WITHOUT_LANGCHAIN: &str = "--no-default-features";
/// Gives lesson 4 a working `--langchain`.
pub const LANGCHAIN_FEATURE: &str = "--features=research-agent/langchain";
/// Gives every lesson a working `--local`.
pub const LOCAL_FEATURE: &str = "--features=agent-cli/local";
/// Lets lesson 14 send traces.
pub const OTEL_FEATURE: &str = "--features=web-service/otel";
/// What takes minutes to compile, and so is compiled only for a run with its flag.
const ON_DEMAND: [(&str, &str); 2] =
    [("--langchain", LANGCHAIN_FEATURE), ("--local", LOCAL_FEATURE)];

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

/// `cargo SUBCOMMAND` on the workspace's default members, to be narrowed with `--bin` or `--test`.
///
/// Cargo chooses features from the packages selected, so each `--package` would compile its own
/// tokio and all that depends on it. Selecting them all gives one set of features and one build.
pub fn workspace(subcommand: &str) -> Result<Command> {
    let mut cargo = command(subcommand);
    cargo.args(openssl::feature_flags()?).arg(WITHOUT_LANGCHAIN);
    Ok(cargo)
}

/// The same, with every crate's adapters to langchain-rust.
pub fn with_langchain(subcommand: &str) -> Result<Command> {
    let mut cargo = workspace(subcommand)?;
    cargo.args([LANGCHAIN_FEATURE, "--features=agent-library/langchain"]);
    Ok(cargo)
}

/// Runs a command to its end and says whether it succeeded.
pub fn succeeds(command: &mut Command) -> Result<bool> {
    let status = command.status().with_context(|| cannot_start(command))?;
    Ok(status.success())
}

/// Builds the binary `name` and returns its path.
pub fn binary(name: &str) -> Result<PathBuf> {
    built(name, workspace("build")?.args(["--bin", name]))
}

/// The same for a run with `args`, which may ask for langchain-rust or the local model.
pub fn binary_for(name: &str, args: &[impl AsRef<OsStr>]) -> Result<PathBuf> {
    let given = || args.iter().map(AsRef::as_ref).take_while(|arg| *arg != "--");
    let asked_for = ON_DEMAND.iter().filter(|(flag, _)| given().any(|arg| arg == *flag));
    let features = asked_for.map(|(_, feature)| feature);
    built(name, workspace("build")?.args(["--bin", name]).args(features))
}

/// Runs `build`, and returns the path of the program `name` that it makes.
pub fn built(name: &str, build: &mut Command) -> Result<PathBuf> {
    let artifacts = compile(build)?
        .with_context(|| format!("{name} does not build: see Cargo's errors above"))?;
    let binary = artifacts.iter().find_map(executable);
    binary.with_context(|| format!("Cargo built no binary called {name}"))
}

/// Builds the test targets that `build`, a `cargo test`, selects, and returns the programs that
/// belong to `package`. `None` means that Cargo has printed errors instead.
pub fn tests(package: &str, build: &mut Command) -> Result<Option<Vec<PathBuf>>> {
    let manifest = describe(package)?["manifest_path"].take();
    let artifacts = compile(build.arg("--no-run"))?;
    Ok(artifacts.map(|all| {
        let wanted = |artifact: &&Value| {
            artifact["profile"]["test"] == true && artifact["manifest_path"] == manifest
        };
        all.iter().filter(wanted).filter_map(executable).collect()
    }))
}

/// What `cargo metadata` says about each package of the workspace.
pub fn packages() -> Result<Vec<Value>> {
    let metadata = messages(command("metadata").args(["--no-deps", "--format-version=1"]))?
        .context("Cargo cannot read the workspace: see its errors above")?;
    Ok(metadata.iter().filter_map(|it| it["packages"].as_array()).flatten().cloned().collect())
}

/// The same for one package.
pub fn describe(package: &str) -> Result<Value> {
    let found = packages()?.into_iter().find(|candidate| candidate["name"] == package);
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
