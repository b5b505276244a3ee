//! Lesson 4 and the same agent on Python's LangChain, each against a model that takes no time.

use std::process::Command;

use anyhow::{Result, ensure};
use testkit::{Reply, Server};

use crate::measure::{self, Run};
use crate::script::{self, ANSWER, TOPICS};
use crate::setup::Setup;
use crate::table::{Figure, Target};

pub fn research(setup: &Setup) -> Result<Vec<Figure>> {
    let (mut lesson, _folder) = setup.lesson("research-agent")?;
    let ours = converse(lesson.arg("--live"))?;
    let peer = setup.peer("research.py")?;
    let peer = peer.map(|(mut script, _folder)| converse(&mut script)).transpose()?;

    let figure = |what, unit, value: fn(&Conversation) -> f64, target| Figure {
        what,
        unit,
        ours: value(&ours),
        peer: peer.as_ref().map(|peer| ("LangChain", value(peer))),
        target,
    };
    Ok(vec![
        figure("Lesson 4, whole process", "s", |it| it.run.seconds, Target::RatioAtMost(0.01)),
        figure("Its peak memory", "MiB", |it| it.run.peak_mib, Target::RatioAtMost(0.2)),
        figure("Its four request bodies", "bytes", |it| it.bytes_sent, Target::AtMost(5000.0)),
    ])
}

/// `crates/agent/examples/long_conversation.rs`, which times itself from the inside.
pub fn turns(setup: &Setup) -> Result<Vec<Figure>> {
    let flags = ["--example", "long_conversation", "--profile", setup.profile()];
    let program = xtask::cargo::program("long_conversation", &flags)?;
    let milliseconds = |turns| measure::once(Command::new(&program).arg(turns))?.reported("ms");
    Ok(vec![Figure {
        what: "1,000 turns of one trimmed conversation",
        unit: "ms",
        ours: milliseconds("1000")?,
        peer: Some(("100 turns", milliseconds("100")?)),
        target: Target::RatioAtMost(12.0),
    }])
}

struct Conversation {
    run: Run,
    bytes_sent: f64,
}

fn converse(agent: &mut Command) -> Result<Conversation> {
    let server = Server::answering(|request| {
        Reply::json(&script::completion(&request.body)).header("content-type", "application/json")
    });
    agent.args(["--base-url", server.url(), "--model", "scripted"]).env("NO_PROXY", "127.0.0.1");
    let run = measure::median(agent)?;

    // A quick run means nothing unless the agent did the whole job.
    let requests = server.requests();
    let per_run = TOPICS.len() + 1;
    ensure!(
        requests.len() == per_run * (measure::RUNS + 1)
            && requests[TOPICS.len()].said_by("tool").concat().contains("40%")
            && run.stdout.contains(ANSWER),
        "the agent did not search three times and then answer. It printed:\n{}",
        run.stdout
    );
    let mut bytes_sent = 0.0;
    for request in &requests[..per_run] {
        bytes_sent += request.headers["content-length"].parse::<f64>()?;
    }
    Ok(Conversation { run, bytes_sent })
}
