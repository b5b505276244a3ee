//! Builds an answer and tries it against the rules in `checks.rs`, one at a time and in order.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::Answer;
use crate::lesson::Lesson;
use crate::{cargo, files};

/// How long one rule may take before it counts as an endless loop.
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Ends the name of a rule about prose, whose test cannot tell what the prose means.
const WORD_CHECK: &str = "_word_check";

/// The test that prints a run of an agent with the answer in it. It is not a rule.
const AT_WORK: &str = "checks::at_work";

/// How an answer did.
#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// The compiler has printed its errors.
    DoesNotCompile,
    /// The first rule reached a `todo!()`.
    NotStarted,
    /// It keeps the rules before this one.
    Breaks {
        /// The first rule that it breaks.
        rule: Rule,
        /// How many rules there are.
        of: usize,
        /// What the test printed: as a rule, the expected and the actual value.
        message: String,
    },
    /// It passes every rule's test.
    Solved {
        /// The numbers of the rules whose tests can only look for words.
        word_checks: Vec<usize>,
        /// What it does in an agent.
        at_work: String,
    },
}

/// Builds and checks one answer.
pub fn judge(lesson: &Lesson, answer: Answer) -> Result<Verdict> {
    let path = answer.path(lesson);
    ensure!(path.exists(), "{} is missing: see docs/adding-a-lesson.md", files::shown(&path));
    let target = format!("--test={}-{}", lesson.name, answer.name());
    let Some(programs) = cargo::tests(&lesson.name, cargo::workspace("test")?.arg(target))? else {
        return Ok(Verdict::DoesNotCompile);
    };
    let program = programs.first().context("Cargo built no test program")?;

    let listing = Command::new(program).arg("--list").output()?.stdout;
    let rules = rules(&String::from_utf8_lossy(&listing))?;
    ensure!(!rules.is_empty(), "{} has no rules: end it with `mod checks;`", files::shown(&path));
    for (index, rule) in rules.iter().enumerate() {
        let (passed, message) = run_test(program, &rule.test, &lesson.folder())?;
        if passed {
            continue;
        }
        if index == 0 && message.contains("not yet implemented") {
            return Ok(Verdict::NotStarted);
        }
        return Ok(Verdict::Breaks { rule: rule.clone(), of: rules.len(), message });
    }
    let word_checks = rules.iter().filter(|rule| rule.is_word_check);
    let word_checks = word_checks.map(|rule| rule.number).collect();
    let (_, at_work) = run_test(program, AT_WORK, &lesson.folder())?;
    Ok(Verdict::Solved { word_checks, at_work })
}

/// A test called `checks::rule_2_words_that_state_the_rule`.
#[derive(Debug, Clone, PartialEq)]
pub struct Rule {
    pub number: usize,
    pub words: String,
    /// Whether its test can only look for words.
    pub is_word_check: bool,
    test: String,
}

/// The rules among the tests that `--list` printed. Tests that the learner adds are not rules.
fn rules(listing: &str) -> Result<Vec<Rule>> {
    let parse = |test: &str| {
        let (number, words) = test.strip_prefix("checks::rule_")?.split_once('_')?;
        Some(Rule {
            number: number.parse().ok()?,
            words: words.trim_end_matches(WORD_CHECK).replace('_', " "),
            is_word_check: words.ends_with(WORD_CHECK),
            test: test.to_owned(),
        })
    };
    let mut rules = listing
        .lines()
        .filter_map(|line| line.strip_suffix(": test"))
        .filter(|test| test.starts_with("checks::") && *test != AT_WORK)
        .map(|test| parse(test).with_context(|| format!("rename {test} to `rule_N_the_rule`")))
        .collect::<Result<Vec<_>>>()?;
    rules.sort_by_key(|rule| rule.number);
    Ok(rules)
}

/// Runs one test. Returns whether it passed, and what it printed.
fn run_test(program: &Path, test: &str, folder: &Path) -> Result<(bool, String)> {
    let mut command = Command::new(program);
    command.args(["--exact", test, "--color=never", "--show-output"]).current_dir(folder);
    command.env("RUST_BACKTRACE", "0").env_remove("RUST_TEST_NOCAPTURE");
    let Some(output) = output_within(&mut command, TIME_LIMIT)? else {
        let seconds = TIME_LIMIT.as_secs();
        let message =
            format!("It was still running after {seconds} s. Is there a loop that never ends?");
        return Ok((false, message));
    };
    // The exit code is not enough: it is also 0 when the test was skipped.
    let passed = output.contains("test result: ok. 1 passed");
    let is_silent = output.contains("test result: ok.") && !output.contains(" stdout ----\n");
    Ok((passed, if is_silent { String::new() } else { message(&output) }))
}

/// A command's stdout and stderr, or `None` if it had to be stopped.
fn output_within(command: &mut Command, limit: Duration) -> Result<Option<String>> {
    // A file, unlike a pipe, does not fill up and block the command while this waits.
    let mut file = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file.try_clone()?);
    let mut child = command.spawn().with_context(|| cargo::cannot_start(command))?;
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() > limit {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        }
        thread::sleep(Duration::from_millis(5));
    }
    let mut output = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut output)?;
    Ok(Some(String::from_utf8_lossy(&output).into_owned()))
}

/// What a test printed, without the test harness's own words. After a crash there is no
/// such section, and the whole output is the best clue.
fn message(output: &str) -> String {
    let section = output.split_once(" stdout ----\n").map_or(output, |(_, rest)| rest);
    let end = section.rfind("\nfailures:\n").max(section.rfind("\nsuccesses:\n"));
    let section = &section[..end.unwrap_or(section.len())];
    let lines = section.lines().filter_map(|line| match line.split_once(" panicked at ") {
        // A check fails by panicking, so hide its location. Show that of a panic in the answer.
        Some((_, place)) if place.contains("checks.rs") || place.contains("testkit") => None,
        Some((_, place)) if line.starts_with("thread '") => Some(format!("panicked at {place}")),
        _ if line.starts_with("note: run with `RUST_BACKTRACE") => None,
        _ => Some(line.to_owned()),
    });
    lines.collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_go_by_number_and_leave_out_the_learners_tests() {
        let listing = "checks::rule_10_comes_last: test\nchecks::rule_2_says_no: test\n\
                       my_own: test\n\n3 tests, 0 benchmarks\n";
        let words: Vec<_> = rules(listing).unwrap().into_iter().map(|it| it.words).collect();
        assert_eq!(words, ["says no", "comes last"]);
    }

    #[test]
    fn a_word_check_is_known_by_its_name_and_owned_up_to() {
        let rule = rules("checks::rule_2_says_news_word_check: test\n").unwrap().remove(0);
        assert_eq!((rule.words.as_str(), rule.is_word_check), ("says news", true));

        let verdict =
            Verdict::Solved { word_checks: vec![2], at_work: String::new() }.describe("a.rs");
        assert!(verdict.contains("Rule 2") && !verdict.contains("keeps every rule"), "{verdict}");
    }

    #[test]
    fn a_misnamed_check_is_refused_rather_than_skipped() {
        assert!(rules("checks::says_no: test\n").is_err());
    }

    #[test]
    fn an_endless_test_is_stopped() {
        const LOOP: &str = "XTASK_LOOP_FOR_EVER";
        // This test's own program, started again with the variable set, is the endless one.
        while std::env::var_os(LOOP).is_some() {
            thread::park();
        }
        let mut endless = Command::new(std::env::current_exe().unwrap());
        endless.arg("an_endless_test_is_stopped").env(LOOP, "1");
        assert_eq!(output_within(&mut endless, Duration::from_millis(200)).unwrap(), None);
    }
}
