//! Agents on a model that takes no time: lesson 4 beside Python's LangChain, and a long conversation.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::measure::{self, Run};
use crate::script::ANSWER;
use crate::server::Server;
use crate::setup::Setup;
use crate::table::{Figure, Pair};
use crate::tls;

pub fn research(setup: &Setup) -> Result<Vec<Figure>> {
    let (mut lesson, _folder) = setup.program("--bin", "research-agent")?;
    let ours = converse(lesson.arg("--live"))?;
    let peer = setup.peer("research.py")?;
    let peer = peer.map(|(mut script, _folder)| converse(&mut script)).transpose()?;
    let runs = Pair { ours, peer_name: "LangChain", peer };
    Ok(vec![
        runs.figure("Lesson 4 over TLS, whole process", "s", |run| run.seconds),
        runs.figure("Its peak memory", "MiB", |run| run.peak_mib),
    ])
}

fn converse(agent: &mut Command) -> Result<Run> {
    let folder = tempfile::tempdir()?;
    let server = Server::start(1, Some(tls::acceptor(folder.path())?))?;
    agent.args(["--base-url", &server.url, "--model", "scripted"]);
    agent.env("NO_PROXY", "127.0.0.1").env("SSL_CERT_FILE", folder.path().join(tls::TRUSTED));
    let run = measure::median(agent)?;
    // The script gives this answer only after it has seen all three results.
    ensure!(run.stdout.contains(ANSWER), "the agent did not answer. It printed:\n{}", run.stdout);
    Ok(run)
}

/// `crates/stores/examples/long_conversation.rs`, which times itself from the inside.
pub fn saves(setup: &Setup) -> Result<Vec<Figure>> {
    let (mut command, _folder) = setup.program("--example", "long_conversation")?;
    let run = measure::once(&mut command)?;
    Ok(vec![Figure {
        what: "The 1,000th turn of a conversation that is saved to SQLite",
        unit: "ms",
        ours: run.reported("turn_1000_ms")?,
        peer: Some(("the 10th", run.reported("turn_10_ms")?)),
    }])
}
