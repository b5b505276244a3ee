//! Colour and diffs. Print them with `anstream`, which drops colour in a pipe and under `NO_COLOR`.

use std::fmt::Display;

use anstream::eprintln;
use anstyle::{AnsiColor, Style};
use similar::TextDiff;

/// For headings.
pub const BOLD: Style = Style::new().bold();
/// For what passed or was added.
pub const GREEN: Style = AnsiColor::Green.on_default();
/// For what failed or was removed.
pub const RED: Style = AnsiColor::Red.on_default();

/// Wraps `text` in the escape codes of `style`.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Announces the next piece of work, on stderr so that stdout holds only results.
pub fn heading(text: impl Display) {
    eprintln!("\n{}", paint(BOLD, format!("== {text} ==")));
}

/// The changed lines, each after a `-` or a `+`, with a few lines around them.
pub fn diff(old: &str, new: &str) -> String {
    let diff = TextDiff::from_lines(old, new).unified_diff().to_string();
    let lines = diff.lines().map(|line| match line.chars().next() {
        Some('-') => paint(RED, line),
        Some('+') => paint(GREEN, line),
        _ => line.to_owned(),
    });
    lines.collect::<Vec<_>>().join("\n")
}
