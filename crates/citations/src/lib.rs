//! An agent over documents whose citations are checked by code.
//!
//! [`Evidence`] gives an agent the two document tools, and tells what they returned in a run.
//! [`check()`] holds an answer against that. [`ask()`] runs the agent, and sends a failing answer
//! back once. A [`Recipe`] does the same, and leaves the model less to get wrong. [`mentions`]
//! compares text as the checks do, for graders.
//!
//! ```
//! use agent_citations::{Problem, check};
//! use agent_tools::Passage;
//!
//! let read = [Passage {
//!     title: "Tyres".into(),
//!     source: "tyres.md".into(),
//!     body: "Pump road tyres to 6 bar.".into(),
//! }];
//! assert!(check("Use 6 bar [Tyres].", &read).is_ok());
//! assert_eq!(check("Use 9 bar [Tyres].", &read), Err(vec![Problem::Number("9".into())]));
//! ```

mod answer;
mod ask;
mod check;
mod evidence;
mod facts;
mod headings;
mod markdown;
mod numbers;
mod pages;
mod recipe;
mod source;
mod words;

pub use ask::{Checked, ask};
pub use check::{Problem, Verified, check};
pub use evidence::Evidence;
pub use facts::{mentions, mentions_outside_citations};
pub use recipe::{INSTRUCTIONS, Recipe};
