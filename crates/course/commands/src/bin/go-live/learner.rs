//! Types a lesson's commands, in a folder with the files that the prose has asked a learner to make.

use std::{
    fs,
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Result, bail, ensure};
use serde_json::json;
use testkit::{FreeTier, Reply, Server, Service, Tally};
use xtask::{cargo, lesson::Lesson, sandbox};

use crate::model;

const CHAT: &str = "How are gravel bikes selling?\nAnd tubeless tyres?\nWhich should I stock?\n";
const MISUSE: [&str; 2] = ["argument", "no tool"];
const MCP_SERVER: &str = "target/debug/mcp-server";

/// Runs the commands in order, on one day's allowance. Each has to succeed.
pub fn follow(lesson: &Lesson, commands: &[Vec<String>], service: Service) -> Result<Tally> {
    let (binary, tier) = (cargo::binary(&lesson.name)?, FreeTier::answering(service, model::reply));
    let tavily = Server::start([web_results()]);
    let home = testkit::tempfile::tempdir()?;
    let folder = home.path().join("course");
    fs::create_dir(&folder)?;
    fs::write(folder.join(".env"), "")?;

    for args in commands {
        let (mut command, _unused) = sandbox::isolated(&binary)?;
        command.current_dir(&folder).env("TAVILY_BASE_URL", tavily.url()).args(tier.flags());
        command.envs(["GROQ_API_KEY", "GEMINI_API_KEY"].map(|name| (name, "a-free-key")));
        // A server never ends, so its demonstration, which visits it, takes its place.
        for arg in args.iter().filter(|arg| *arg != "serve") {
            command.arg(prepare(arg, &folder)?);
        }
        let typed = if lesson.name == "chat" { CHAT.into() } else { "yes\n".repeat(9) };
        let (line, provider) = (args.join(" "), service.provider());
        run(command, &typed)
            .map_err(|error| error.context(format!("`{line}` fails on {provider}")))?;
        ensure!(tier.tally().truncated == 0, "`{line}` overflows Ollama's context window");
    }
    // A lesson can succeed although its tools have changed under the script.
    for request in tier.requests() {
        let is_misuse =
            |it: &&str| it.starts_with("Error") && MISUSE.iter().any(|sign| it.contains(sign));
        if let Some(error) = request.said_by("tool").into_iter().find(is_misuse) {
            bail!("update the calls in crates/course/commands/src/bin/go-live/model.rs. {error}");
        }
    }
    Ok(tier.tally())
}

/// Makes the file that `arg` names, if it is one of the learner's. Returns what to pass.
fn prepare(arg: &str, folder: &Path) -> Result<String> {
    let path = folder.join(arg);
    match arg {
        _ if arg.starts_with(MCP_SERVER) => {
            let built = cargo::binary("mcp-server")?;
            return Ok(arg.replace(MCP_SERVER, &shlex::try_quote(&built.to_string_lossy())?));
        }
        "mine.txt" => fs::write(path, "Answer from the documents, and cite each page as [Title].")?,
        "../my-project" => fixtures::coding::TASKS[0].write_to(&path)?,
        _ => {}
    }
    Ok(arg.into())
}

fn run(mut command: Command, typed: &str) -> Result<()> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    // The lesson may end without reading it.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(typed.as_bytes()));
    let output = child.wait_with_output()?;
    let shown = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "{shown}");
    Ok(())
}

fn web_results() -> Reply {
    let hit = json!({"title": "Rust", "url": "https://example.com/", "content": model::prose(150)});
    Reply::json(&json!({"results": vec![hit; 5]}))
}
