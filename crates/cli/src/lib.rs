//! The command line of an agent: flags that choose a model, `.env`, safe printing and exit codes.
//!
//! ```
//! use agent_cli::Flags;
//! use agent_loop::Agent;
//! use clap::Parser;
//!
//! #[derive(Parser)]
//! struct Args {
//!     #[command(flatten)]
//!     flags: Flags,
//! }
//!
//! const SCRIPT: &str = r#"{"version": 1, "kind": "scripted", "exchanges": [
//!     {"expect": {}, "reply": {"choices": [{"message": {"content": "Hello."}}]}}
//! ]}"#;
//!
//! # #[tokio::main] async fn main() -> anyhow::Result<()> {
//! let Args { flags } = Args::parse_from(["my-agent", "--max-steps", "3"]);
//! // With `--live`, `--local` or `--play`, this would be another model.
//! let agent = flags.apply(Agent::new(flags.model(SCRIPT)?, "Be brief.", []));
//!
//! assert_eq!(agent.run("Hi.").await?.answer(), Some("Hello."));
//! assert_eq!(flags.budget().steps, 3);
//! # Ok(()) }
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Start a program, and end it with the right code | [`main()`], [`usage`], [`unless_ctrl_c`] |
//! | Choose a model and a budget, and report a run | [`Flags`] |
//! | Call a service, in a program with no model | [`ServiceFlags`] |
//! | List or call tools by hand | [`ToolFlags`] |
//! | Print | [`say!`] for results, [`note!`] for the rest, [`model_says`] for a model's text |
//! | Ask a person to approve an action | [`ask_approval`] |
//! | Show the program off, with a list of command lines | [`demonstrate`] |

mod advice;
mod approval;
mod budget_flags;
mod chosen_model;
mod ctrl_c;
mod demonstration;
mod dot_env;
mod download;
mod keyboard;
#[cfg(feature = "local")]
mod local;
mod local_flags;
mod local_judge;
mod model_flags;
mod play;
mod print;
mod report;
mod screen;
mod service_flags;
mod settings_flags;
mod tool_flags;
mod trace;

use std::{pin::Pin, process::ExitCode};

pub use advice::{add_advice, advise};
pub use approval::{ask_approval, ask_in_sight, verdict, visible};
pub use ctrl_c::unless_ctrl_c;
pub use demonstration::{Step, demonstrate, demonstrate_in};
pub use download::download_bar;
pub use keyboard::ask;
pub use local_judge::Chances;
pub use model_flags::Flags;
pub use print::{heading, model_says, output_is_closed, piece_of_result, prompt};
#[doc(hidden)]
pub use print::{print_note, print_result};
pub use report::{answer, check_actions, check_turn, run_as_json};
pub use service_flags::ServiceFlags;
pub use tool_flags::ToolFlags;
pub use trace::transcript;

/// Parses the arguments, loads `.env` and runs the program.
///
/// Exits with 0 on success, 1 on failure, 2 on wrong usage and 130 on Ctrl-C.
pub fn main<Args: clap::Parser>(program: impl AsyncFnOnce(Args) -> anyhow::Result<()>) -> ExitCode {
    let args = Args::parse();
    run(Box::pin(async { program(args).await }))
}

/// This is not generic, so that it is compiled once, and not again for each program.
fn run(program: Pin<Box<dyn Future<Output = anyhow::Result<()>> + '_>>) -> ExitCode {
    // `.env` comes first: the environment is safe to change only while there is one thread.
    let outcome = dot_env::load().and_then(|()| {
        let runtime = tokio::runtime::Runtime::new()?;
        runtime.spawn(ctrl_c::listen());
        #[cfg(unix)]
        runtime.block_on(async { outlive_a_file_size_limit() })?;
        let outcome = runtime.block_on(program);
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

/// Shows an error after which the program goes on.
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

/// An error in how the program was called, which exits with 2.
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
