//! Checks each claim of an agent's answer against the pages that the agent read.
//!
//! An answer cites a page as `[Title]`. Code confirms that the page was read, and that it holds each
//! quotation and link. A [`Judge`] rules on each part of the answer, and names the sentences that
//! decide it. An answer passes only if every claim is supported, and it fits the question.
//!
//! ```
//! use agent_citations::{Judge, Verdict, check};
//! use agent_loop::{Model, Reply};
//! use agent_tools::Passage;
//!
//! # #[tokio::main] async fn main() {
//! let read = [Passage {
//!     title: "Tyres".into(),
//!     source: "tyres.md".into(),
//!     body: "Check them weekly. Pump road tyres to 6 bar.".into(),
//! }];
//! // A closure stands in for a chat model.
//! let judge = Model::from_fn(|_| Ok(Reply::text("1: supported S2\n2: not_found")));
//!
//! let found = check("Use six bar [Tyres]. Or 9 [Wheels].", &read, Some(&judge)).await;
//! assert_eq!(found.claims[0].sentence.as_deref(), Some("Pump road tyres to 6 bar."));
//! assert_eq!(found.claims[1].verdict, Verdict::NotFound);
//! assert!(found.verdict().is_err());
//! # }
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Check each answer of an agent, and read the result | [`Citations`], [`Checked`] |
//! | Give an agent the document tools, with settings that work | [`Evidence`], [`Recipe`] |
//! | Choose a judge, or write one | [`Judge`], [`EntailmentJudge`] |
//! | Check one answer, with no agent | [`check()`], [`Findings`] |
//! | Write a grader | [`mentions`], [`judge_claim`] |

// Reading an answer and its pages.
mod answer;
mod facts;
mod markdown;
mod pages;
mod sentence;
mod words;

// Checking one against the other.
mod check;
mod findings;
mod nearest;

// The judges.
mod chat_judge;
mod entailment_judge;
mod judge;
mod one_by_one;
mod relevance;
mod ruling;
mod verdicts;

// The check in an agent.
mod checked;
mod evidence;
mod hook;
mod instructions;
mod plain_prompt;
mod recipe;
mod search;

pub use answer::{Answer, Part};
pub use check::{check, judge_claim};
pub use checked::Checked;
pub use entailment_judge::EntailmentJudge;
pub use evidence::Evidence;
pub use facts::{mentions, mentions_outside_citations};
pub use findings::{Claim, Findings, Fit, Problem, Verdict, Verified};
pub use hook::Citations;
pub use instructions::{ADMISSION, INSTRUCTIONS};
pub use judge::Judge;
pub use plain_prompt::PlainPrompt;
pub use recipe::Recipe;
pub use ruling::{Ruling, Rulings};
pub use search::{MustSearch, SEARCH};
pub use sentence::Sentence;

fn pattern(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is valid")
}
