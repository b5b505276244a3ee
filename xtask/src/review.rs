//! `review`: shows each snapshot that the last test run found changed, and asks what to do.

use std::io::{self, Write};

use anstream::{print, println};
use anyhow::{Result, ensure};

use crate::lesson::Lesson;
use crate::terminal::{BOLD, diff, paint};
use crate::{files, snapshot, sync};

enum Decision {
    Accept,
    Reject,
    Skip,
}

/// Reviews the changed snapshots. With `accept_all` it shows them and asks nothing.
pub fn review(accept_all: bool) -> Result<()> {
    let mut lessons = Lesson::all()?;
    lessons.retain(|lesson| snapshot::pending(lesson).exists());
    if lessons.is_empty() {
        println!("Nothing to review. `cargo xtask test` finds the snapshots that have changed.");
    }
    let mut prose_updates = Vec::new();
    for lesson in &lessons {
        let (old, new) = (snapshot::accepted(lesson), snapshot::pending(lesson));
        let before = if old.exists() { snapshot::read(&old)? } else { String::new() };
        println!("\n{}", paint(BOLD, files::shown(&old)));
        println!("{}\n", diff(&before, &snapshot::read(&new)?));

        match if accept_all { Decision::Accept } else { ask()? } {
            Decision::Accept => {
                snapshot::accept(lesson)?;
                println!("Accepted {}.", lesson.id);
                // Update the prose now, so that Ctrl-C at the next question leaves none stale.
                prose_updates.push(sync::sync(sync::Mode::WriteOutputOf(lesson.number), &[]));
            }
            Decision::Reject => {
                files::remove(&new)?;
                println!("Rejected {}. Its test fails until you undo the change.", lesson.id);
            }
            Decision::Skip => println!("Skipped {}.", lesson.id),
        }
    }
    prose_updates.into_iter().collect()
}

fn ask() -> Result<Decision> {
    loop {
        print!("Accept, reject or skip? [a/r/s] ");
        io::stdout().flush()?;
        let mut answer = String::new();
        ensure!(
            io::stdin().read_line(&mut answer)? > 0,
            "nobody answered. To accept every change, run `cargo xtask review --accept`"
        );
        match answer.trim().to_lowercase().as_str() {
            "a" | "accept" => return Ok(Decision::Accept),
            "r" | "reject" => return Ok(Decision::Reject),
            "s" | "skip" => return Ok(Decision::Skip),
            _ => {}
        }
    }
}
