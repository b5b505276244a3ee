//! Measures a whole process, from its start to its exit.

use std::io::{self, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;
use xtask::cargo::cannot_start;

/// How many runs a median is taken from.
pub const RUNS: usize = 5;

/// One successful run of a program.
pub struct Run {
    pub seconds: f64,
    /// With its child processes, except on Windows.
    pub cpu_seconds: f64,
    pub peak_mib: f64,
    pub stdout: String,
}

/// Runs a command once. Its stderr goes to the terminal.
pub fn once(command: &mut Command) -> Result<Run> {
    let mut stdout = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?);
    // On Linux a child's peak memory starts from its parent's peak. This resets ours.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let started = Instant::now();
    let child = command.spawn().with_context(|| cannot_start(command))?;
    let exit = child.wait4()?;
    let seconds = started.elapsed().as_secs_f64();

    let program = command.get_program().display();
    ensure!(exit.status.success(), "{program} failed ({}): see above", exit.status);
    stdout.rewind()?;
    Ok(Run {
        seconds,
        cpu_seconds: (exit.rusage.utime + exit.rusage.stime).as_secs_f64(),
        peak_mib: exit.rusage.maxrss as f64 / (1024.0 * 1024.0),
        stdout: io::read_to_string(stdout)?,
    })
}

pub fn repeat(command: &mut Command) -> Result<Vec<Run>> {
    (0..RUNS).map(|_| once(command)).collect()
}

/// The run that took the median time, after one that is not counted because it fills the caches.
pub fn median(command: &mut Command) -> Result<Run> {
    once(command)?;
    let mut runs = repeat(command)?;
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Ok(runs.swap_remove(RUNS / 2))
}

/// The median of what the runs reported as `name`.
pub fn median_of(runs: &[Run], name: &str) -> Result<f64> {
    let mut values = runs.iter().map(|run| run.reported(name)).collect::<Result<Vec<_>>>()?;
    values.sort_by(f64::total_cmp);
    Ok(values[values.len() / 2])
}

impl Run {
    /// The number that the program printed on a line `name<TAB>number`.
    pub fn reported(&self, name: &str) -> Result<f64> {
        let mut lines = self.stdout.lines().filter_map(|line| line.split_once('\t'));
        let number = lines.find(|(label, _)| *label == name).and_then(|(_, it)| it.parse().ok());
        number.with_context(|| format!("no `{name}` was reported in:\n{}", self.stdout))
    }
}
