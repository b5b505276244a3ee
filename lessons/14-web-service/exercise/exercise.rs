//! Exercise 14: write `messages`, which turns a turn's updates into a stream of text messages.
//!
//! The shop also answers by SMS. A message that has been sent cannot be changed, so the pieces of a
//! reply cannot be shown one by one. But the customer should not wait for the whole reply either.
//!
//! 1. Each line of the model's text is one message, trimmed. A blank line is none. The last line
//!    may have no line break after it.
//! 2. A line is sent as soon as it is whole, while the model is still writing the next.
//! 3. When a tool is called, the model's reply is over. Send what is left of it, and then `LOOKING`.
//!    The customer never reads a tool's name or its result.
//! 4. If the turn ends with an error, drop the half-written line, and send `SORRY`. The customer
//!    never reads the error.
//! 5. When your stream is dropped, the model stops, since you pay for what nobody reads.
//!
//! What you need:
//!
//! ```text
//! Update::Text(piece)           the next piece of a reply. It may hold several line breaks, or none
//! Update::Calling(call)         a tool is about to run
//! Update::Ended(run, outcome)   the last update. `outcome` is a Result
//! updates.flat_map(|update| stream::iter(list))    a stream, from a list for each update
//! ```
//!
//! Check your work with `cargo xtask check 14`. If you are stuck, `cargo xtask hint 14`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_loop::{Update, Updates};
use checks::{LOOKING, SORRY};
use futures::{Stream, StreamExt, stream};

fn messages(updates: Updates) -> impl Stream<Item = String> {
    updates.map(|update| todo!("keep the pieces, and send each line once it is whole"))
}

mod checks;
