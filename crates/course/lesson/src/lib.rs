//! What every lesson's `main` shares: flags, `.env`, printing and exit codes.
//!
//! Nothing here is about agents. It is a separate crate so that each lesson shows only its subject.
//!
//! ```
//! use agent_lesson::ModelFlags;
//! use clap::Parser;
//!
//! #[derive(Parser)]
//! struct Args {
//!     #[command(flatten)]
//!     model: ModelFlags,
//! }
//!
//! const SCRIPT: &str = r#"{"version": 1, "kind": "scripted", "exchanges": [
//!     {"expect": {}, "reply": {"choices": [{"message": {"content": "Hello."}}]}}
//! ]}"#;
//!
//! # #[tokio::main] async fn main() -> anyhow::Result<()> {
//! let flags = Args::parse_from(["lesson", "--max-steps", "3"]).model;
//! let http = flags.service.http(SCRIPT)?; // With `--live`, this would be the network.
//! let agent = flags.agent(&http, "Be brief.", [])?;
//!
//! assert_eq!(agent.run("Hi.").await?.answer(), Some("Hello."));
//! assert_eq!(flags.budget().steps, 3);
//! # Ok(()) }
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Start a lesson, and end it with the right code | [`main()`], [`usage`], [`unless_ctrl_c`] |
//! | Choose a script, a recording or the network | [`ServiceFlags`] |
//! | Choose a model and a budget, and report a run | [`ModelFlags`] |
//! | List or call tools by hand | [`ToolFlags`] |
//! | Print | [`say!`] for results, [`note!`] for the rest, [`model_says`] for a model's text |
//! | Ask a person to approve an action | [`ask_approval`] |

mod advice;
mod approval;
mod ctrl_c;
mod dot_env;
mod download;
mod keyboard;
#[cfg(feature = "local")]
mod local;
mod local_flags;
mod local_judge;
mod model_flags;
mod print;
mod report;
mod screen;
mod service_flags;
mod settings_flags;
mod tool_flags;
mod trace;

use std::process::ExitCode;

pub use advice::{add_advice, advise};
pub use approval::{approval_question, ask_approval, verdict, visible};
pub use ctrl_c::unless_ctrl_c;
pub use download::download_bar;
pub use keyboard::ask;
pub use local_judge::Chances;
pub use model_flags::ModelFlags;
pub use print::{heading, model_says, output_is_closed, piece_of_result, prompt};
#[doc(hidden)]
pub use print::{print_note, print_result};
pub use report::{answer, check_actions, check_turn};
pub use service_flags::ServiceFlags;
pub use tool_flags::ToolFlags;

/// Parses the arguments, loads `.env` and runs the lesson.
///
/// Exits with 0 on success, 1 on failure, 2 on wrong usage and 130 on Ctrl-C.
pub fn main<Args: clap::Parser>(lesson: impl AsyncFnOnce(Args) -> anyhow::Result<()>) -> ExitCode {
    let args = Args::parse();
    // `.env` comes first: the environment is safe to change only while there is one thread.
    let outcome = dot_env::load().and_then(|()| {
        let runtime = tokio::runtime::Runtime::new()?;
        runtime.spawn(ctrl_c::listen());
        #[cfg(unix)]
        runtime.block_on(async { outlive_a_file_size_limit() })?;
        let outcome = runtime.block_on(lesson(args));
        // A tool that hangs must not keep the program from ending.
        runtime.shutdown_background();
        outcome
    });
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    print_failure(&error);
    if error.is::<ctrl_c::Stopped>() {
        return ExitCode::from(130);
    }
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

/// Shows an error after which the lesson goes on.
pub fn print_failure(error: &anyhow::Error) {
    if error.is::<ctrl_c::Stopped>() {
        note!("\n{error}");
    } else {
        print::print_error(&advise(&format!("{error:#}")));
    }
}

/// Past `ulimit -f`, Unix kills a program in the middle of its write. With a handler for that
/// signal the write only fails, as on a full disk, and can be undone.
#[cfg(unix)]
fn outlive_a_file_size_limit() -> std::io::Result<()> {
    tokio::signal::unix::signal(nix::libc::SIGXFSZ.into()).map(drop)
}

/// An error in how the lesson was called, which exits with 2.
pub fn usage(message: impl Into<String>) -> anyhow::Error {
    Usage(message.into()).into()
}

/// A clap value parser for text that must not be blank.
pub fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() {
        return Err("it is blank. Write something between the quotes");
    }
    Ok(text.to_owned())
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);
