//! How the time and memory of indexing grow when there is ten times as much to index.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use xtask::cargo;

use crate::measure;
use crate::setup::Setup;
use crate::table::{Figure, Pair};

/// Fills a folder with this many units of input.
type Fill = fn(&Path, usize) -> std::io::Result<()>;

const INPUTS: [(&str, Fill); 4] = [
    ("Indexing 10,000 Markdown files", files),
    ("Indexing a JSON array of 200,000 pages", json),
    ("Indexing a CSV of 200,000 rows", csv),
    ("Indexing 2 MB with no punctuation", one_line),
];

pub fn indexing(setup: &Setup) -> Result<Vec<Figure>> {
    let flags = ["--example", "bench-index", "--profile", setup.profile()];
    let program = cargo::built("bench-index", cargo::with_langchain("build")?.args(flags))?;
    let mut figures = Vec::new();
    for (what, fill) in INPUTS {
        let index = |units| -> Result<_> {
            let folder = tempfile::tempdir()?;
            fill(folder.path(), units)?;
            let run = measure::once(Command::new(&program).arg(folder.path()))?;
            ensure!(run.reported("pages")? > 0.0, "nothing was indexed, so its time means nothing");
            Ok(run)
        };
        let tenth = index(1)?;
        let runs = Pair { ours: index(10)?, peer_name: "a tenth of it", peer: Some(tenth) };
        figures.push(runs.figure(what, "CPU-s", |run| run.cpu_seconds));
        figures.push(runs.figure("Its peak memory", "MiB", |run| run.peak_mib));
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
    let more: String = (1..units * 20_000).map(|n| format!(",{}", page(n))).collect();
    fs::write(folder.join("pages.json"), format!("[{}{more}]", page(0)))
}

fn csv(folder: &Path, units: usize) -> std::io::Result<()> {
    let rows: String = (0..units * 20_000).map(|n| format!("Part {n},{n},steel\n")).collect();
    fs::write(folder.join("parts.csv"), format!("name,grams,material\n{rows}"))
}

fn one_line(folder: &Path, units: usize) -> std::io::Result<()> {
    fs::write(folder.join("line.txt"), "word ".repeat(units * 40_000))
}
