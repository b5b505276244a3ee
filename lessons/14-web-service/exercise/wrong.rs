//! A plausible answer to exercise 14. It sends the right messages, but only once the turn has ended.

use agent_loop::{Update, Updates};
use checks::{LOOKING, SORRY};
use futures::{Stream, StreamExt, stream};

fn messages(updates: Updates) -> impl Stream<Item = String> {
    stream::once(updates.collect::<Vec<_>>()).flat_map(|all| {
        let text = String::from_iter(all.into_iter().map(|update| match update {
            Update::Text(piece) => piece,
            Update::Calling(_) => format!("\n{LOOKING}\n"),
            Update::Ended(_, Err(_)) => format!("\n{SORRY}"),
            _ => String::new(),
        }));
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        stream::iter(Vec::from_iter(lines.map(String::from)))
    })
}

mod checks;
