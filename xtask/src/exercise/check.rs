//! `check`: tells the learner how their answer does, and what to do next.

use anstream::println;
use anyhow::Result;

use super::progress::{self, Status};
use super::verdict::Rule;
use super::{Answer, Verdict, judge};
use crate::files::shown;
use crate::lesson::Lesson;
use crate::terminal::{GREEN, RED, paint};

/// Says whether the solution keeps every rule. It does not count as the learner's progress.
pub fn check_solution(lesson: &Lesson) -> Result<bool> {
    let verdict = judge(lesson, Answer::Solution)?;
    println!("{}", verdict.describe(&shown(&Answer::Solution.path(lesson))));
    show_at_work(&verdict);
    Ok(matches!(verdict, Verdict::Solved { .. }))
}

/// Judges the learner's answer, records and prints the result, and says whether it is solved.
pub fn check(lesson: &Lesson) -> Result<bool> {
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
    show_at_work(&verdict);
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

fn show_at_work(verdict: &Verdict) {
    if let Verdict::Solved { at_work, .. } = verdict
        && !at_work.is_empty()
    {
        println!("Here it is at work in an agent, whose model is scripted:\n\n{at_work}\n");
    }
}

impl Verdict {
    /// The verdict in words, for the answer in the file `file`.
    pub fn describe(&self, file: &str) -> String {
        match self {
            Verdict::DoesNotCompile => {
                paint(RED, format!("{file} does not compile yet.")) + " The errors are above."
            }
            Verdict::NotStarted => {
                format!("Not started yet. Open {file} and replace each `todo!()` with your code.")
            }
            Verdict::Breaks { rule: Rule { number, words, is_word_check, .. }, of, message } => {
                let headline = paint(RED, format!("Rule {number} of {of} fails: {words}."));
                let caveat = "\n\nThis check can only look for words, so it can refuse good text.";
                format!("{headline}\n\n{message}{}", if *is_word_check { caveat } else { "" })
            }
            Verdict::Solved { word_checks, .. } if word_checks.is_empty() => {
                paint(GREEN, format!("Solved: {file} keeps every rule. Well done!"))
            }
            Verdict::Solved { word_checks, .. } => {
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
