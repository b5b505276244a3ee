//! `check`: tells the learner how their answer does, and what to do next.

use std::process::ExitCode;

use anstream::println;
use anyhow::Result;

use super::progress::{self, Status};
use super::{Answer, Verdict, judge};
use crate::files::shown;
use crate::lesson::Lesson;
use crate::terminal::{GREEN, RED, paint};

/// Checks the learner's answer. It succeeds only when the exercise is solved.
pub fn check(lesson: &Lesson) -> Result<ExitCode> {
    Ok(exit_code(is_solved(lesson)?))
}

/// Checks the solution, which does not count as the learner's progress.
pub fn check_solution(lesson: &Lesson) -> Result<ExitCode> {
    let verdict = judge(lesson, Answer::Solution)?;
    println!("{}", verdict.describe(&shown(&Answer::Solution.path(lesson))));
    Ok(exit_code(matches!(verdict, Verdict::Solved { .. })))
}

/// Judges the learner's answer, records the result and prints it.
pub(super) fn is_solved(lesson: &Lesson) -> Result<bool> {
    let verdict = judge(lesson, Answer::Exercise)?;
    let status = match verdict {
        Verdict::NotStarted => Status::NotStarted,
        Verdict::DoesNotCompile | Verdict::Breaks { .. } => Status::Started,
        Verdict::Solved { .. } => Status::Solved,
    };
    progress::set_status(lesson, status)?;

    println!("\n{}\n", verdict.describe(&shown(&Answer::Exercise.path(lesson))));
    if status != Status::Solved {
        println!("For a hint: cargo xtask hint {}", lesson.number);
        return Ok(false);
    }
    println!("Compare it with {}.", shown(&Answer::Solution.path(lesson)));
    match lesson.next()? {
        Some(next) => println!(
            "Next: read {}, and try `cargo xtask run {}`.",
            shown(&next.readme()),
            next.number
        ),
        None => println!("That was the last lesson."),
    }
    Ok(true)
}

impl Verdict {
    /// The verdict in words, for the answer in the file `file`.
    pub fn describe(&self, file: &str) -> String {
        match self {
            Verdict::DoesNotCompile => {
                format!(
                    "{} The errors are above.",
                    paint(RED, format!("{file} does not compile yet."))
                )
            }
            Verdict::NotStarted => {
                format!("Not started yet. Open {file} and replace each `todo!()` with your code.")
            }
            Verdict::Breaks { number, of, rule, message, is_word_check } => {
                let headline = paint(RED, format!("Rule {number} of {of} fails: {rule}."));
                let caveat = "\n\nThis check can only look for words, so it can refuse good text.";
                format!("{headline}\n\n{message}{}", if *is_word_check { caveat } else { "" })
            }
            Verdict::Solved { word_checks } if word_checks.is_empty() => {
                paint(GREEN, format!("Solved: {file} keeps every rule. Well done!"))
            }
            Verdict::Solved { word_checks } => {
                let mut text = paint(GREEN, format!("Solved, as far as code can tell: {file}."));
                for number in word_checks {
                    text += &format!(
                        "\nRule {number}'s check can only look for words, and would pass text that \
                         says the opposite. Read yours again."
                    );
                }
                text
            }
        }
    }
}

fn exit_code(solved: bool) -> ExitCode {
    if solved { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
