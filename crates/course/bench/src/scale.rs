//! How the time and memory of indexing grow when there is ten times as much to index.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use xtask::cargo;

use crate::measure;
use crate::setup::Setup;
use crate::table::{Figure, Pair};

/// Fills a folder with this many units of input.
type Fill = fn(&Path, usize) -> std::io::Result<()>;

/// The name of each input's time and, if it has to stay flat, of its memory.
const INPUTS: [(&str, Option<&str>, Fill); 4] = [
    ("Indexing 10,000 Markdown files", None, files),
    ("Indexing a JSON array of 200,000 pages", Some("Its peak memory"), json),
    ("Indexing a CSV of 200,000 rows", Some("Its peak memory"), csv),
    ("Indexing 2 MB with no punctuation", None, one_line),
];

pub fn indexing(setup: &Setup) -> Result<Vec<Figure>> {
    let flags = ["--example", "bench-index", "--profile", setup.profile()];
    let program = cargo::built("bench-index", cargo::with_langchain("build")?.args(flags))?;
    let mut figures = Vec::new();
    for (time, memory, fill) in INPUTS {
        let index = |units| -> Result<_> {
            let folder = tempfile::tempdir()?;
            fill(folder.path(), units)?;
            let run = measure::once(Command::new(&program).arg(folder.path()))?;
            ensure!(run.reported("pages")? > 0.0, "nothing was indexed, so its time means nothing");
            Ok(run)
        };
        let tenth = index(1)?;
        let runs = Pair { ours: index(10)?, peer_name: "a tenth of it", peer: Some(tenth) };
        figures.push(runs.figure(time, "CPU-s", |run| run.cpu_seconds));
        figures.extend(memory.map(|what| runs.figure(what, "MiB", |run| run.peak_mib)));
    }
    Ok(figures)
}

fn files(folder: &Path, units: usize) -> std::io::Result<()> {
    (0..units * 1_000).try_for_each(|n| {
        fs::write(folder.join(format!("{n}.md")), format!("# Part {n}\n\nIt is made of steel."))
    })
}

fn json(folder: &Path, units: usize) -> std::io::Result<()> {
    let page = |n| format!(r#"{{"title": "Part {n}", "body": "It weighs {n} grams."}}"#);
    let pages: Vec<_> = (0..units * 20_000).map(page).collect();
    fs::write(folder.join("pages.json"), format!("[{}]", pages.join(",")))
}

fn csv(folder: &Path, units: usize) -> std::io::Result<()> {
    let rows: String = (0..units * 20_000).map(|n| format!("Part {n},{n},steel\n")).collect();
    fs::write(folder.join("parts.csv"), format!("name,grams,material\n{rows}"))
}

fn one_line(folder: &Path, units: usize) -> std::io::Result<()> {
    fs::write(folder.join("line.txt"), "word ".repeat(units * 40_000))
}
