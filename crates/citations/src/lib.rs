//! An agent over documents whose citations are checked by code.
//!
//! An answer cites a page as `[Title]`. Each citation, quotation, link and number in it is held
//! against the passages that the model read. That compares text with text, and asks no model.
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
//!
//! | To | Start at |
//! |---|---|
//! | Give an agent the document tools, and learn what it read | [`Evidence`] |
//! | Check one answer | [`check()`], [`Problem`] |
//! | Run the agent, and send a failing answer back once | [`ask()`], [`Checked`] |
//! | Do that, and leave the model less to get wrong | [`Recipe`] |
//! | Compare text as the checks do, in a grader | [`mentions`] |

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
