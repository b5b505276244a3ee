//! Lesson 4's agent under load, beside the same agent on rig.
//!
//! Each side is a program called `load`. With `URL RUNS` it prints each run's answer. With `URL`
//! alone it streams a reply, and prints each event's text and the time at which that arrived.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xtask::{cargo, files};

use crate::measure::{self, Run};
use crate::script::ANSWER;
use crate::server::{CHUNKS, Server};
use crate::setup::{self, Setup};
use crate::table::{Figure, Pair};

const AT_ONCE: usize = 1_000;

struct Load {
    crowd: Run,
    delay_microseconds: f64,
}

pub fn beside_rig(setup: &Setup) -> Result<Vec<Figure>> {
    let (ours, _folder) = setup.program("--example", "load")?;
    let mut build = cargo::command("build");
    build.current_dir(setup::peers().join("rig"));
    build.args(["--bin=load", "--locked", "--profile", setup.profile()]);
    let rig =
        cargo::built("load", build.arg("--target-dir").arg(files::root().join("target/rig")))?;

    let ours = measure_both_ways(ours.get_program().as_ref())?;
    let load = Pair { ours, peer_name: "rig", peer: Some(measure_both_ways(&rig)?) };
    Ok(vec![
        load.figure("1,000 runs at once, whole process", "s", |it| it.crowd.seconds),
        load.figure("Their CPU time", "CPU-s", |it| it.crowd.cpu_seconds),
        load.figure("Their peak memory", "MiB", |it| it.crowd.peak_mib),
        load.figure("From a streamed chunk to its event", "µs", |it| it.delay_microseconds),
    ])
}

fn measure_both_ways(program: &Path) -> Result<Load> {
    let server = Server::start(AT_ONCE, None)?;
    let command = || {
        let mut command = Command::new(program);
        command.arg(&server.url).env("NO_PROXY", "127.0.0.1");
        command
    };
    let crowd = measure::median(command().arg(AT_ONCE.to_string()))?;
    let answers = crowd.stdout.lines().filter(|line| *line == ANSWER).count();
    ensure!(answers == AT_ONCE, "only {answers} of {AT_ONCE} runs were answered");

    let mut delays = Vec::new();
    for run in measure::repeat(&mut command())? {
        for line in run.stdout.lines() {
            let (sent, heard) = line.split_once('\t').context("an event has no time")?;
            // Chunks that arrive together make one event, so each chunk's delay is measured to that
            // event.
            for sent in sent.as_bytes().chunks(heard.len()) {
                delays.push(heard.parse::<i64>()? - str::from_utf8(sent)?.parse::<i64>()?);
            }
        }
    }
    ensure!(delays.len() == CHUNKS * measure::RUNS, "only {} chunks were heard", delays.len());
    delays.sort();
    Ok(Load { crowd, delay_microseconds: delays[delays.len() / 2] as f64 / 1000.0 })
}
