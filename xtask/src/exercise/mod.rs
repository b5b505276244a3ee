//! The exercises: `list`, `check`, `hint`, `watch` and `reset`.
//!
//! An exercise is a folder with three answers to one task, which share the tests in `checks.rs`.

mod check;
mod hint;
mod progress;
mod reset;
mod verdict;
mod watch;

use std::path::PathBuf;

pub use check::{check, check_solution};
pub use hint::{hint, hints};
pub use progress::list;
pub use reset::reset;
pub use verdict::{Verdict, judge};
pub use watch::watch;

use crate::lesson::Lesson;

/// One of an exercise's three answers.
#[derive(Debug, Clone, Copy)]
pub enum Answer {
    /// The starter, which the learner edits.
    Exercise,
    /// An answer that keeps every rule.
    Solution,
    /// A plausible mistake, which proves that the checks catch it.
    Wrong,
}

impl Answer {
    fn name(self) -> &'static str {
        match self {
            Answer::Exercise => "exercise",
            Answer::Solution => "solution",
            Answer::Wrong => "wrong",
        }
    }

    /// Its source file.
    pub fn path(self, lesson: &Lesson) -> PathBuf {
        folder(lesson).join(format!("{}.rs", self.name()))
    }
}

fn folder(lesson: &Lesson) -> PathBuf {
    lesson.folder().join("exercise")
}
