//! Test an agent: any agent, with or without documents.
//!
//! A [`Case`] is a question and what a good run of it looks like. [`Graders`] hold a run against
//! its case. A [`Report`] keeps the grades, a [`Table`] lays them out, a [`ReportFile`] saves them,
//! and [`compare()`] says whether a change helped.
//!
//! ```
//! use agent_eval::{Case, Graders, Report};
//! use agent_loop::{Agent, Message, Model, Reply, Run};
//! use agent_tools::tool;
//!
//! /// Look up an order.
//! #[tool]
//! fn find_order(
//!     /// The order's number.
//!     number: u32,
//! ) -> String {
//!     format!("Order {number} has shipped.")
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! // A closure stands in for the model.
//! let model = Model::from_fn(|request| match request.messages.last() {
//!     Some(Message::Tool(..)) => Ok(Reply::text(r#"{"status": "shipped"}"#)),
//!     _ => Ok(Reply::call("find_order", r#"{"number": 17}"#)),
//! });
//! let agent = Agent::new(model, "Answer in JSON.", [find_order()]);
//!
//! let cases = Case::parse_all(r#"{"version": 1, "cases": [
//!     {"id": "where", "question": "Where is order 17?",
//!      "calls": ["find_order"], "never_calls": ["refund"], "fields": {"status": "shipped"}}
//! ]}"#)?;
//! let graders = Graders::standard().with("quick", |_: &Case, run: &Run| match run.spent.steps {
//!     ..=2 => Ok(()),
//!     steps => Err(format!("it took {steps} steps")),
//! });
//!
//! let mut report = Report::default();
//! for case in &cases {
//!     let run = case.put_to(&agent).await?;
//!     report.add(case, graders.grade(case, &run));
//! }
//! assert_eq!((report.passed(), report.runs()), (1, 1), "{report}");
//! # Ok(()) }
//! ```
//!
//! The loop is yours, so you can give each run a fresh database, repeat a case to see its variance,
//! and keep the report when a service fails. To grade more than a [`Run`](agent_loop::Run), such
//! as what the database holds afterwards, implement [`Outcome`] for a type of your own.
//! [`Graders::cited`] grades an agent over documents.
//!
//! The parts of an agent can be scored alone, on public test sets: its search with [`beir`] and
//! [`metrics`], its judge with [`claims`], and its model's tool calls with [`bfcl`].

pub mod beir;
pub mod bfcl;
mod cases;
pub mod claims;
mod compare;
mod error;
mod graders;
pub mod metrics;
mod report;
mod report_file;
mod stored;
mod table;

pub use cases::Case;
pub use compare::{Change, Comparison, Conclusion, compare};
pub use error::Error;
pub use graders::{Grade, Graders, Outcome};
pub use report::{Ending, Graded, Report, Row};
pub use report_file::ReportFile;
pub use table::Table;
