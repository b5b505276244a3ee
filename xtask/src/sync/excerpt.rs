//! Cuts the lines that a marker's `from` and `to` name out of a source file or an output.

use anyhow::{Context, Result, bail};

/// Text to find in an excerpt's first and last lines. With neither, the excerpt is the whole.
#[derive(Debug, PartialEq)]
pub struct Span {
    pub from: Option<String>,
    pub to: Option<String>,
}

/// Part of a source file. It takes in the comments and attributes above `from`, and without a `to`
/// it ends with the item or statement.
pub fn of_source(source: &str, span: &Span) -> Result<String> {
    let lines: Vec<&str> = source.lines().collect();
    let first = span.first_line(&lines)?;
    let end = match span.from {
        Some(_) if span.to.is_none() => end_of_item(&lines, first),
        _ => span.end(&lines, first)?,
    };
    Ok(dedent(&lines[start_of_preamble(&lines, first)..end]))
}

/// Part of an output. Without a `to` it runs to the end.
pub fn of_output(output: &str, span: &Span) -> Result<String> {
    let lines: Vec<&str> = output.trim_end().lines().collect();
    let first = span.first_line(&lines)?;
    Ok(dedent(&lines[first..span.end(&lines, first)?]))
}

impl Span {
    fn first_line(&self, lines: &[&str]) -> Result<usize> {
        let Some(from) = &self.from else { return Ok(0) };
        let found: Vec<usize> = (0..lines.len()).filter(|&n| lines[n].contains(from)).collect();
        match found[..] {
            [line] => Ok(line),
            [] => bail!("no line contains `{from}`: correct the marker"),
            _ => bail!("{} lines contain `{from}`: quote more of the one you mean", found.len()),
        }
    }

    /// The index after the last line.
    fn end(&self, lines: &[&str], first: usize) -> Result<usize> {
        let Some(to) = &self.to else {
            return Ok(lines.len());
        };
        // The same text twice means that one line. Otherwise the end is a later line.
        let skip = usize::from(self.from.as_ref().is_some_and(|from| from != to));
        let last = (first + skip..lines.len()).find(|&n| lines[n].contains(to));
        Ok(1 + last
            .with_context(|| format!("no later line contains `{to}`: correct the marker"))?)
    }
}

/// The first of the comments and attributes directly above the line `first`.
fn start_of_preamble(lines: &[&str], first: usize) -> usize {
    let mut start = first;
    while let Some(mut above) = start.checked_sub(1) {
        if lines[above].trim() == ")]" {
            // The end of an attribute of several lines, which starts at the same depth.
            let same_depth = |&n: &usize| indent(lines[n]) == indent(lines[above]);
            above = (0..above).rfind(same_depth).unwrap_or(above);
        }
        if !is_preamble(lines[above]) {
            break;
        }
        start = above;
    }
    start
}

/// The index after the item that starts at the line `first`. rustfmt indents an item's inside, so
/// the item goes on until a line at its own depth, or less, starts something else.
fn end_of_item(lines: &[&str], first: usize) -> usize {
    let depth = indent(lines[first]);
    let mut end = first;
    let mut in_preamble = true;
    let mut in_string = false;
    for (index, line) in lines.iter().enumerate().skip(first) {
        let code = line.trim();
        if code.is_empty() {
            continue;
        }
        let continues = code.starts_with(['}', ')', ']', '>', '{', '.', '|']) || code == "where";
        if !in_string && indent(line) <= depth {
            if indent(line) < depth || !(in_preamble || continues) {
                break;
            }
            in_preamble &= is_preamble(line) || code == ")]";
        }
        in_string ^= opens_or_closes_a_string(code);
        end = index + 1;
    }
    end
}

fn is_preamble(line: &str) -> bool {
    let code = line.trim_start();
    code.starts_with("#[") || (code.starts_with("//") && !code.starts_with("//!"))
}

/// rustfmt leaves the lines of a string alone, so their depth means nothing.
fn opens_or_closes_a_string(code: &str) -> bool {
    let unescaped = code.replace(r"\\", "").replace(r#"\""#, "").replace(r#"'"'"#, "");
    !code.starts_with("//") && unescaped.matches('"').count() % 2 == 1
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn dedent(lines: &[&str]) -> String {
    let written = lines.iter().filter(|line| !line.trim().is_empty());
    let margin = written.map(|line| indent(line)).min().unwrap_or(0);
    let lines = lines.iter().map(|line| line.get(margin..).unwrap_or("").trim_end());
    lines.flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"//! A module.
const LIMIT: u32 = 3;

/// Greets.
#[tool(
    action
)]
fn greet<T>(
    name: T,
) -> String
where
    T: Display,
{
    // Why.
    let text = if polite {
        "Hello"
    } else {
        "Hi"
    };

    let poem = "one
two";
    spawn(|| {
        work();
    })
    .join()
}
fn next() {}
"#;

    fn span(from: &str, to: Option<&str>) -> Span {
        Span { from: Some(from.into()), to: to.map(String::from) }
    }

    fn item(from: &str) -> String {
        of_source(SOURCE, &span(from, None)).unwrap()
    }

    #[test]
    fn an_item_comes_whole_with_its_comments_and_attributes() {
        let greet = &SOURCE[SOURCE.find("/// Greets").unwrap()..SOURCE.find("fn next").unwrap()];
        for from in ["fn greet", "#[tool(", "/// Greets"] {
            assert_eq!(item(from), greet, "from {from}");
        }
        assert_eq!(item("LIMIT"), "const LIMIT: u32 = 3;\n");
    }

    #[test]
    fn a_statement_is_dedented_and_stops_inside_its_function() {
        let text = "// Why.\nlet text = if polite {\n    \"Hello\"\n} else {\n    \"Hi\"\n};\n";
        assert_eq!(item("let text"), text);
        assert_eq!(item("spawn("), "spawn(|| {\n    work();\n})\n.join()\n");
    }

    #[test]
    fn to_names_the_last_line() {
        let cut = |from, to| of_output("a 1\nb 1\nc 1\n\n", &span(from, to)).unwrap();
        assert_eq!(cut("a", Some("1")), "a 1\nb 1\n");
        assert_eq!(cut("b", Some("b")), "b 1\n");
        assert_eq!(cut("b", None), "b 1\nc 1\n");
    }

    #[test]
    fn text_that_is_missing_or_ambiguous_is_an_error() {
        let error = |from, to| of_source(SOURCE, &span(from, to)).unwrap_err().to_string();
        assert!(error("fn gone", None).starts_with("no line contains"));
        assert!(error("fn ", None).starts_with("2 lines contain"));
        assert!(error("fn next", Some("LIMIT")).starts_with("no later line"));
    }
}
