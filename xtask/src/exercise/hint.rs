//! `hint`: reveals `hints.md` one section at a time.

use anstream::println;
use anyhow::{Result, ensure};

use super::{Answer, folder, progress};
use crate::files;
use crate::lesson::Lesson;
use crate::terminal::{BOLD, paint};

/// Prints the hints given so far, and one more.
pub fn hint(lesson: &Lesson) -> Result<()> {
    let hints = hints(lesson)?;
    let count = hints.len().min(progress::hints_shown(lesson).saturating_add(1));
    progress::set_hints_shown(lesson, count)?;

    for (number, hint) in (1..=count).zip(&hints) {
        let heading = paint(BOLD, format!("Hint {number} of {}", hints.len()));
        println!("{heading}\n{hint}\n");
    }
    if count < hints.len() {
        println!("For one more: cargo xtask hint {}", lesson.number);
    } else {
        let solution = files::shown(&Answer::Solution.path(lesson));
        println!("That was the last hint. The solution is in {solution}.");
    }
    Ok(())
}

/// The text under each `## Hint N` heading. There is at least one.
pub fn hints(lesson: &Lesson) -> Result<Vec<String>> {
    let path = folder(lesson).join("hints.md");
    let text = format!("\n{}", files::read(&path)?);
    let sections = text.split("\n## Hint ").skip(1);
    let bodies = sections.filter_map(|section| section.split_once('\n'));
    let hints: Vec<String> = bodies.map(|(_number, body)| body.trim().to_owned()).collect();
    ensure!(!hints.is_empty(), "{} has no `## Hint 1` section", files::shown(&path));
    Ok(hints)
}
