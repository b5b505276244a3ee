//! `watch`: checks the exercise each time it is saved, and moves on when it is solved.

use std::time::Duration;
use std::{fs, thread};

use anstream::println;
use anyhow::Result;

use super::{Answer, check, progress};
use crate::files;
use crate::lesson::Lesson;
use crate::terminal::heading;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Works through the unsolved exercises, beginning with `first` if it is given.
pub fn watch(first: Option<Lesson>) -> Result<()> {
    let mut next = if first.is_some() { first } else { progress::next_unsolved(0)? };
    while let Some(lesson) = next {
        until_solved(&lesson)?;
        next = progress::next_unsolved(lesson.number)?;
    }
    println!("\nYou have solved every exercise.");
    Ok(())
}

fn until_solved(lesson: &Lesson) -> Result<()> {
    let path = Answer::Exercise.path(lesson);
    loop {
        heading(lesson.title());
        // Read before the check, so that a save during the check is not missed.
        let checked = fs::read(&path).unwrap_or_default();
        if check(lesson)? {
            return Ok(());
        }
        println!("Watching {}. Ctrl-C stops.", files::shown(&path));
        // Comparing the content works where file events do not arrive, as under WSL or in a
        // container. Some editors remove or empty the file for a moment while they save it.
        while fs::read(&path).map_or(true, |now| now == checked || now.is_empty()) {
            thread::sleep(POLL_INTERVAL);
        }
    }
}
