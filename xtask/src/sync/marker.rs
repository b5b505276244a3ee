//! Reads a marker such as `<!-- source: src/main.rs from "fn main" -->` and fetches what it names.

use std::process::{Command, Stdio};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};

use super::excerpt::{self, Span};
use crate::lesson::Lesson;
use crate::{cargo, files, sandbox, snapshot};

#[derive(Debug, PartialEq)]
pub struct Marker {
    origin: Origin,
    span: Span,
}

#[derive(Debug, PartialEq)]
enum Origin {
    Source { path: String },
    Output { lesson: String },
    Run { lesson: String, args: Vec<String>, typed: String },
    Cost { lesson: String },
}

/// The text inside the comment, if this line is a marker.
pub fn in_line(line: &str) -> Option<&str> {
    let text = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?.trim();
    let (kind, _) = text.split_once(':')?;
    matches!(kind, "source" | "output" | "run" | "cost").then_some(text)
}

impl Marker {
    pub fn parse(text: &str) -> Result<Marker> {
        let (kind, rest) = text.split_once(':').unwrap_or_default();
        let mut words = shlex::split(rest).context("a quote in the marker is not closed")?;
        let to = pop_pair(&mut words, "to");
        let from = pop_pair(&mut words, "from");
        let mut typed = String::new();
        while kind == "run"
            && let Some(line) = pop_pair(&mut words, "typing")
        {
            typed = format!("{line}\n{typed}");
        }
        let origin = match (kind, &words[..]) {
            ("source", [path]) => Origin::Source { path: path.clone() },
            ("output", [lesson]) => Origin::Output { lesson: lesson.clone() },
            ("cost", [lesson]) => Origin::Cost { lesson: lesson.clone() },
            ("run", [lesson, args @ ..]) => {
                Origin::Run { lesson: lesson.clone(), args: args.to_vec(), typed }
            }
            _ => bail!(
                "a marker is `source: PATH`, `output: NN`, `run: NN ARGS` or `cost: NN`, and then perhaps \
                 `from \"TEXT\"` and `to \"TEXT\"`"
            ),
        };
        Ok(Marker { origin, span: Span { from, to } })
    }

    /// The file that it quotes, if it quotes one.
    pub fn source_path(&self) -> Option<&str> {
        match &self.origin {
            Origin::Source { path } => Some(path),
            _ => None,
        }
    }

    pub fn shows_snapshot(&self, number: u32) -> bool {
        matches!(&self.origin, Origin::Output { lesson }
            if Lesson::from_str(lesson).is_ok_and(|lesson| lesson.number == number))
    }

    /// What the block below the marker should hold.
    pub fn content(&self) -> Result<String> {
        match &self.origin {
            Origin::Source { path } => {
                let source = files::read(&files::root().join(path))?;
                excerpt::of_source(&source, &self.span).with_context(|| format!("in {path}"))
            }
            Origin::Output { lesson } => {
                let path = snapshot::accepted(&Lesson::from_str(lesson)?);
                ensure!(
                    path.exists(),
                    "lesson {lesson} has no snapshot. Run `cargo xtask test {lesson}` and then \
                     `cargo xtask review`"
                );
                excerpt::of_output(&snapshot::read(&path)?, &self.span)
            }
            Origin::Cost { lesson } => {
                let mut go_live = Command::new(cargo::binary("go-live")?);
                let output = go_live.arg(lesson).stderr(Stdio::inherit()).output()?;
                ensure!(output.status.success(), "the live commands have a problem: see above");
                Ok(String::from_utf8(output.stdout)?)
            }
            Origin::Run { lesson, args, typed } => {
                let transcript = sandbox::transcript(&Lesson::from_str(lesson)?, args, typed)?;
                excerpt::of_output(&without_durations(&transcript), &self.span)
            }
        }
    }
}

/// Takes `keyword VALUE` off the end of `words`, if it is there.
fn pop_pair(words: &mut Vec<String>, keyword: &str) -> Option<String> {
    let start = words.len().checked_sub(2)?;
    (words[start] == keyword).then(|| words.split_off(start).remove(1))
}

/// Replaces each `12 ms` or `0.3 s`, which would differ from run to run, with `… ms`.
fn without_durations(text: &str) -> String {
    let mut result = String::new();
    for (index, word) in text.split(' ').enumerate() {
        let after_unit = word.strip_prefix("ms").or(word.strip_prefix('s'));
        let after_unit = after_unit.filter(|rest| !rest.starts_with(char::is_alphanumeric));
        if let (Some(start), Some(rest)) = (start_of_last_number(&result), after_unit) {
            result.replace_range(start.., "… ms");
            result += rest;
        } else {
            result += if index == 0 { "" } else { " " };
            result += word;
        }
    }
    result
}

/// Where the number starts, if `text` ends with one that is not part of a word.
fn start_of_last_number(text: &str) -> Option<usize> {
    let before = text.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_number = text.ends_with(|c: char| c.is_ascii_digit());
    (is_number && !before.ends_with(char::is_alphabetic)).then_some(before.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_takes_quoted_arguments_and_a_span() {
        let text =
            r#"run: 02 --call search '{"from": "to"}' typing x typing 'y z' from "a \"b\"" to c"#;
        let marker = Marker::parse(text).unwrap();
        let args = ["--call", "search", r#"{"from": "to"}"#].map(String::from).to_vec();
        assert_eq!(
            marker.origin,
            Origin::Run { lesson: "02".into(), args, typed: "x\ny z\n".into() }
        );
        assert_eq!(marker.span.from.as_deref(), Some(r#"a "b""#));
        assert_eq!(marker.span.to.as_deref(), Some("c"));
    }

    #[test]
    fn a_malformed_marker_is_refused() {
        for text in ["source:", "source: a.rs from fn main", "output: 01 \"open", "run:"] {
            assert!(Marker::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn only_durations_are_hidden() {
        assert_eq!(without_durations("took 12 ms (0.3 s).\n7 s"), "took … ms (… ms).\n… ms");
        let others = "3 searches, v2 s, the end. s, 40 msgs";
        assert_eq!(without_durations(others), others);
    }
}
