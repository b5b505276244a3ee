//! An answer to exercise 14 that keeps every rule.

use agent_loop::{Update, Updates};
use checks::{LOOKING, SORRY};
use futures::{Stream, StreamExt, stream};

fn messages(updates: Updates) -> impl Stream<Item = String> {
    let mut unsent = String::new();
    // The new stream owns `updates`, so dropping it stops the turn.
    updates.flat_map(move |update| {
        match update {
            Update::Text(piece) => unsent += &piece,
            Update::Calling(_) => unsent += &format!("\n{LOOKING}\n"),
            Update::Ended(_, Ok(())) => unsent += "\n",
            Update::Ended(_, Err(_)) => unsent = format!("{SORRY}\n"),
            _ => {}
        }
        let whole: String = unsent.drain(..unsent.rfind('\n').unwrap_or(0)).collect();
        let lines = whole.lines().map(str::trim).filter(|line| !line.is_empty());
        stream::iter(Vec::from_iter(lines.map(String::from)))
    })
}

mod checks;
