//! `reset`: puts an exercise's starter back, and keeps a copy of what was there.

use std::fs;
use std::path::{Path, PathBuf};

use anstream::println;
use anyhow::{Context, Result};

use super::Answer;
use super::progress::{self, Status};
use crate::files::{self, shown};
use crate::git;
use crate::lesson::Lesson;

/// Restores the starter, and forgets the exercise's status and hints.
pub fn reset(lesson: &Lesson) -> Result<()> {
    let file = Answer::Exercise.path(lesson);
    let starter = starter(&shown(&file)).with_context(|| {
        format!(
            "git has no starter for {}, so nothing was changed. Copy it from a clone of the course",
            shown(&file)
        )
    })?;
    if file.exists() && files::read(&file).ok().as_ref() != Some(&starter) {
        println!("Your work is kept in {}.", shown(&keep_a_copy(&file)?));
    }
    files::write(&file, &starter)?;
    progress::set_status(lesson, Status::NotStarted)?;
    progress::set_hints_shown(lesson, 0)?;
    println!("{} is the starter again.", shown(&file));
    Ok(())
}

/// The learner may have committed their answer. So this goes back to the last commit that the
/// remote also has, and on from there to the newest version that still has a `todo!()`.
fn starter(path: &str) -> Option<String> {
    let shared = |remote| git::output(&["merge-base", "HEAD", remote]);
    let start = ["origin/HEAD", "@{upstream}"].into_iter().find_map(shared);
    let start = start.as_deref().map_or("HEAD", str::trim);
    // A lesson that the learner wrote is not on the remote.
    let logs = [start, "HEAD"].map(|start| git::output(&["log", "--format=%H", start, "--", path]));
    let commits = logs.iter().flatten().flat_map(|log| log.lines());
    let mut versions =
        commits.filter_map(|commit| git::output(&["show", &format!("{commit}:{path}")]));
    versions.find(|text| text.contains("todo!("))
}

fn keep_a_copy(file: &Path) -> Result<PathBuf> {
    let mut names = (1..).map(|number| file.with_file_name(format!("my-exercise-{number}.rs")));
    let copy = names.find(|name| name.symlink_metadata().is_err()).context("no name is free")?;
    fs::copy(file, &copy).with_context(|| format!("cannot write {}", shown(&copy)))?;
    Ok(copy)
}
