//! Reads the command line and calls the command.

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use anstream::{eprintln, println};
use anyhow::Result;
use xtask::lesson::{Lesson, UnknownLesson};
use xtask::terminal::{RED, paint};
use xtask::{book, ci, exercise, new, review, run, sync, test};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

Learn
  list                       List the lessons, with your progress
  run [LESSON] [-- ARGS]     Run one lesson, or all in order
  check LESSON [--solution]  Check your exercise, or its solution
  hint LESSON                Show one more hint
  watch [LESSON]             Check on every save, and move on when it is solved
  book [--serve]             Build the lessons and the manual into a site
  reset LESSON               Restore the exercise's starter, and keep a copy of your work
  new FOLDER                 Start a project of your own, outside the course
  doctor [--live]            Say which keys and stores are set up

Change the course
  test [LESSON] [--ignored]  Run the tests, and compare each lesson's output with its snapshot
  review [--accept]          Accept, reject or skip each changed snapshot
  sync [--check]             Fill the code and output that the prose shows
  ci [--ignored]             Run every check that CI runs
  bench [ROW...]             Measure speed and memory (see `bench --help`)

LESSON is a number or a name: 2, 02 or catalog-tool.
--ignored adds the tests that need a MongoDB server, the local model or data from elsewhere.";

const WRONG_USAGE: u8 = 2;

fn main() -> ExitCode {
    let args: Vec<OsString> = env::args_os().skip(1).collect();
    dispatch(&args).unwrap_or_else(|error| {
        eprintln!("{} {error:#}", paint(RED, "error:"));
        let wrong_usage = error.is::<UnknownLesson>();
        ExitCode::from(if wrong_usage { WRONG_USAGE } else { 1 })
    })
}

fn dispatch(args: &[OsString]) -> Result<ExitCode> {
    let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();

    match words[..] {
        ["doctor", "--", ..] => return run::program("doctor", &args[2..]),
        ["doctor", ..] => return run::program("doctor", &args[1..]),
        ["bench", ..] => return run::program("bench", &args[1..]),
        ["run"] => run::all(&[])?,
        ["run", "--", ..] => run::all(&args[2..])?,
        [] | ["help" | "--help" | "-h", ..] | [_, "--help" | "-h"] => println!("{USAGE}"),
        ["run", lesson] => return run::program(&Lesson::find(lesson)?.name, &[]),
        ["run", lesson, "--", ..] => return run::program(&Lesson::find(lesson)?.name, &args[3..]),
        ["run", lesson, ..] => {
            let lesson = Lesson::find(lesson)?.number;
            // The arguments are not repeated here, since an address may hold a password.
            let advice = format!("put `--` before its arguments: cargo xtask run {lesson} -- ARGS");
            return Ok(wrong_usage(&advice));
        }

        ["list"] => exercise::list()?,
        ["check", lesson, "--solution"] | ["check", "--solution", lesson] => {
            return exercise::check_solution(&Lesson::find(lesson)?);
        }
        ["check", lesson] => return exercise::check(&Lesson::find(lesson)?),
        ["hint", lesson] => exercise::hint(&Lesson::find(lesson)?)?,
        ["watch"] => exercise::watch(None)?,
        ["watch", lesson] => exercise::watch(Some(Lesson::find(lesson)?))?,
        ["reset", lesson] => exercise::reset(&Lesson::find(lesson)?)?,
        ["new", folder] if !folder.starts_with('-') => new::new(args[1].as_ref())?,

        ["test"] => test::all(false)?,
        ["test", "--ignored"] => test::all(true)?,
        ["test", lesson] => test::one(&Lesson::find(lesson)?, false)?,
        ["test", lesson, "--ignored"] | ["test", "--ignored", lesson] => {
            test::one(&Lesson::find(lesson)?, true)?;
        }
        ["review"] => review::review(false)?,
        ["review", "--accept"] => review::review(true)?,
        ["sync"] => sync::sync(sync::Mode::Write)?,
        ["sync", "--check"] => sync::sync(sync::Mode::Check)?,
        ["book"] => book::book(false)?,
        ["book", "--serve"] => book::book(true)?,
        ["ci"] => ci::ci(false)?,
        ["ci", "--ignored"] => ci::ci(true)?,

        ["new"] => return Ok(wrong_usage("name a folder, as in `cargo xtask new ../my-agent`")),
        [command @ ("check" | "hint" | "reset")] => {
            let advice = format!("name a lesson, as in `cargo xtask {command} 1`");
            return Ok(wrong_usage(&advice));
        }
        [command, ..] => {
            let advice = format!("`{command}` is misspelt, or its arguments are wrong\n\n{USAGE}");
            return Ok(wrong_usage(&advice));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn wrong_usage(advice: &str) -> ExitCode {
    eprintln!("{} {advice}", paint(RED, "error:"));
    ExitCode::from(WRONG_USAGE)
}
