//! What the learner has done, kept in small files under `.progress/`, and `list`, which shows it.

use std::path::PathBuf;

use anstream::println;
use anstyle::Style;
use anyhow::Result;

use crate::files;
use crate::lesson::Lesson;
use crate::terminal::{GREEN, paint};

/// How an exercise did when it was last checked.
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    NotStarted,
    Started,
    Solved,
}

impl Status {
    fn label(self) -> &'static str {
        match self {
            Status::NotStarted => "not started",
            Status::Started => "started",
            Status::Solved => "solved",
        }
    }
}

/// Prints the lessons, each with its exercise's status.
pub fn list() -> Result<()> {
    let lessons = Lesson::all()?;
    let width = lessons.iter().map(|lesson| lesson.id.len()).max().unwrap_or(0);
    for lesson in &lessons {
        let status = status(lesson);
        let style = if status == Status::Solved { GREEN } else { Style::new() };
        let label = paint(style, format!("{:11}", status.label()));
        println!("{:width$}  {label}  {}", lesson.id, lesson.title());
    }
    match next_unsolved(0)? {
        Some(Lesson { number, .. }) => {
            println!("\nNext: `cargo xtask run {number}`, then `cargo xtask check {number}`.");
        }
        None => println!("\nYou have solved every exercise."),
    }
    Ok(())
}

/// The first unsolved lesson after the number `after`, or else the first that was skipped.
pub fn next_unsolved(after: u32) -> Result<Option<Lesson>> {
    let lessons = Lesson::all()?.into_iter();
    let unsolved = lessons.filter(|lesson| status(lesson) != Status::Solved);
    Ok(unsolved.min_by_key(|lesson| (lesson.number <= after, lesson.number)))
}

fn status(lesson: &Lesson) -> Status {
    let saved = files::read(&file(lesson, "status")).unwrap_or_default();
    let mut statuses = [Status::Started, Status::Solved].into_iter();
    statuses.find(|status| status.label() == saved).unwrap_or(Status::NotStarted)
}

pub fn set_status(lesson: &Lesson, status: Status) -> Result<()> {
    files::write(&file(lesson, "status"), status.label())
}

pub fn hints_shown(lesson: &Lesson) -> usize {
    let saved = files::read(&file(lesson, "hints")).unwrap_or_default();
    saved.parse().unwrap_or(0)
}

pub fn set_hints_shown(lesson: &Lesson, count: usize) -> Result<()> {
    files::write(&file(lesson, "hints"), &count.to_string())
}

fn file(lesson: &Lesson, kind: &str) -> PathBuf {
    files::root().join(".progress").join(format!("{}.{kind}", lesson.id))
}
