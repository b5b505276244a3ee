//! A file as text. The model reads and writes `\n`, and each file keeps the line endings that it has.

use std::{ops::Range, time::Duration};

use similar::{TextDiff, TextDiffConfig};

use crate::{Error, Result};

const BOM: char = '\u{feff}';

pub fn text_of<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| Error::NotText(name.into()))
}

/// Text as the model reads it: with no byte-order mark, and `\n` at each line's end.
pub fn plain(exact: &str) -> String {
    let body = exact.strip_prefix(BOM).unwrap_or(exact);
    body.replace(if ends_lines_with_cr(body) { "\r" } else { "\r\n" }, "\n")
}

/// Puts `new` in place of each of `spans`, which are ranges in the [`plain`] text, in order.
pub fn splice(exact: &str, spans: &[Range<usize>], new: &str) -> String {
    let body = exact.strip_prefix(BOM).unwrap_or(exact);
    let line_end = if ends_lines_with_cr(body) { '\r' } else { '\n' };
    // Where in the plain text each `\r\n` has become `\n`.
    let shrunk: Vec<_> = body.match_indices("\r\n").zip(0..).map(|((at, _), n)| at - n).collect();
    let in_body = |at: usize| at + shrunk.partition_point(|&it| it < at);

    let (mut text, mut done) = (exact[..exact.len() - body.len()].to_owned(), 0);
    for span in spans {
        let (start, end) = (in_body(span.start), in_body(span.end));
        // An added line ends as the line does in which the span starts, or else the one before.
        let near =
            body[start..].find(line_end).map(|it| start + it).or_else(|| body.rfind(line_end));
        let usual = near.map_or("\n", |at| ending(&body[..=at], line_end));
        text += &body[done..start];
        text += &restyle(&body[start..end], new, line_end, usual);
        done = end;
    }
    text + &body[done..]
}

/// `new`, with each line ending as the line of `old` does that it keeps or replaces.
fn restyle(old: &str, new: &str, line_end: char, usual: &str) -> String {
    if !new.contains('\n') {
        return new.into();
    }
    let old: Vec<_> = old.split_inclusive(line_end).collect();
    let new: Vec<_> = new.split_inclusive('\n').collect();
    let bare_old: Vec<_> =
        old.iter().map(|it| &it[..it.len() - ending(it, line_end).len()]).collect();
    let bare_new: Vec<_> = new.iter().map(|it| it.trim_end_matches('\n')).collect();

    let (mut text, mut last) = (String::new(), usual);
    for step in differ().diff_slices(&bare_old, &bare_new).ops() {
        let mut replaced = old[step.old_range()].iter().map(|line| ending(line, line_end));
        for index in step.new_range() {
            last = replaced.next().filter(|it| !it.is_empty()).unwrap_or(last);
            text += bare_new[index];
            text += if new[index].ends_with('\n') { last } else { "" };
        }
    }
    text
}

fn ending(line: &str, line_end: char) -> &'static str {
    match line_end {
        _ if !line.ends_with(line_end) => "",
        '\r' => "\r",
        _ if line.ends_with("\r\n") => "\r\n",
        _ => "\n",
    }
}

/// In a file that has `\n`, a `\r` by itself is data, as it may be inside a string.
fn ends_lines_with_cr(text: &str) -> bool {
    text.contains('\r') && !text.contains('\n')
}

/// A differ that after two seconds returns a diff which is correct, but may not be the shortest.
pub fn differ() -> TextDiffConfig {
    let mut config = TextDiff::configure();
    config.timeout(Duration::from_secs(2));
    config
}
