//! The files in which insta keeps each lesson's output: `NN-name.snap` once it is accepted, and
//! `NN-name.snap.new` while a change waits for review.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files;
use crate::lesson::Lesson;

/// The variable through which `cargo xtask test LESSON` narrows the snapshot test to one lesson.
pub const ONLY_LESSON: &str = "XTASK_LESSON";

/// The folder that holds the snapshots.
pub fn folder() -> PathBuf {
    files::root().join("xtask").join("tests").join("snapshots")
}

/// The file with a lesson's accepted output.
pub fn accepted(lesson: &Lesson) -> PathBuf {
    folder().join(format!("{}.snap", lesson.id))
}

/// The file with a lesson's changed output.
pub fn pending(lesson: &Lesson) -> PathBuf {
    folder().join(format!("{}.snap.new", lesson.id))
}

/// The output in a snapshot file, without insta's header.
pub fn read(path: &Path) -> Result<String> {
    let text = files::read(path)?;
    let (_header, output) = text.split_once("\n---\n").with_context(|| {
        let path = files::shown(path);
        format!("{path} is not a snapshot: delete it and run `cargo xtask test`")
    })?;
    Ok(output.to_owned())
}

/// Makes the changed output the accepted one.
pub fn accept(lesson: &Lesson) -> Result<()> {
    let text = files::read(&pending(lesson))?;
    // Like `cargo insta`, leave out the assertion's line number, which would only clutter diffs.
    let mut header = text.split_inclusive('\n').skip(1).take_while(|line| *line != "---\n");
    let line_number = header.find(|line| line.starts_with("assertion_line:"));
    files::write(&accepted(lesson), &text.replacen(line_number.unwrap_or(""), "", 1))?;
    files::remove(&pending(lesson))
}
