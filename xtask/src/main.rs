//! Reads the command line and calls the command.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::eprintln;
use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use xtask::lesson::Lesson;
use xtask::terminal::{RED, paint};
use xtask::{book, ci, exercise, new, review, run, sync, test};

/// Follow the course, or change it. LESSON is a number or a name: 2, 02 or catalog-tool.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List the lessons, with your progress
    List,
    /// Run one lesson, or all in order
    Run {
        lesson: Option<Lesson>,
        /// The lesson's own arguments, as in `cargo xtask run 1 -- --help`
        #[arg(last = true)]
        args: Vec<OsString>,
    },
    /// Check your exercise
    Check {
        lesson: Lesson,
        /// Check the solution instead
        #[arg(long)]
        solution: bool,
    },
    /// Show one more hint
    Hint { lesson: Lesson },
    /// Check on every save, and move on when it is solved
    Watch { lesson: Option<Lesson> },
    /// Restore the exercise's starter, and keep a copy of your work
    Reset { lesson: Lesson },
    /// Build the lessons and the manual into a site
    Book {
        /// Serve it too
        #[arg(long)]
        serve: bool,
    },
    /// Start a project of your own, outside the course
    New {
        folder: PathBuf,
        /// Start from this lesson's program
        #[arg(long, value_name = "LESSON")]
        from: Option<Lesson>,
    },
    /// Say which keys and stores are set up
    Doctor(Forwarded),
    /// Run the tests, and compare each lesson's output with its snapshot
    Test {
        lesson: Option<Lesson>,
        /// Add those that need langchain-rust, the local model, MongoDB or data from elsewhere
        #[arg(long)]
        ignored: bool,
    },
    /// Accept, reject or skip each changed snapshot
    Review {
        /// Accept them all
        #[arg(long)]
        accept: bool,
    },
    /// Fill the code and output that the prose shows
    Sync {
        /// Only these Markdown files, so that only the lessons they run are built
        files: Vec<PathBuf>,
        /// Change nothing, and fail if anything is stale
        #[arg(long)]
        check: bool,
    },
    /// Run every check that CI runs
    Ci {
        /// Add the slow tests and those that need a server or data, as `test --ignored` does
        #[arg(long)]
        ignored: bool,
    },
    /// Measure speed and memory
    Bench(Forwarded),
}

/// The arguments of a command that is a program of its own, and so answers `--help` itself.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
struct Forwarded {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

fn main() -> ExitCode {
    dispatch(Args::parse().command).unwrap_or_else(|error| {
        eprintln!("{} {error:#}", paint(RED, "error:"));
        ExitCode::FAILURE
    })
}

fn dispatch(command: Option<Command>) -> Result<ExitCode> {
    let Some(command) = command else {
        Args::command().print_help()?;
        return Ok(ExitCode::SUCCESS);
    };
    match command {
        Command::List => exercise::list()?,
        Command::Run { lesson: None, args } => run::all(&args)?,
        Command::Run { lesson: Some(lesson), args } => return run::program(&lesson.name, &args),
        Command::Check { lesson, solution } => {
            let check = if solution { exercise::check_solution } else { exercise::check };
            return Ok(if check(&lesson)? { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        Command::Hint { lesson } => exercise::hint(&lesson)?,
        Command::Watch { lesson } => exercise::watch(lesson)?,
        Command::Reset { lesson } => exercise::reset(&lesson)?,
        Command::Book { serve } => book::book(serve)?,
        Command::New { folder, from } => {
            new::new(&folder, from.as_ref(), &new::Source::of_checkout())?
        }
        Command::Doctor(Forwarded { args }) => return run::program("doctor", &args),
        Command::Test { lesson: None, ignored } => test::all(ignored)?,
        Command::Test { lesson: Some(lesson), ignored } => test::one(&lesson, ignored)?,
        Command::Review { accept } => review::review(accept)?,
        Command::Sync { files, check: false } => sync::sync(sync::Mode::Write, &files)?,
        Command::Sync { files, check: true } => sync::sync(sync::Mode::Check, &files)?,
        Command::Ci { ignored } => ci::ci(ignored)?,
        Command::Bench(Forwarded { args }) => return run::program("bench", &args),
    }
    Ok(ExitCode::SUCCESS)
}
