//! The three tools that only read. Each keeps its result short, and says what it left out.

use agent_tools::{cut, tool};
use anyhow::{Result, ensure};
use regex::Regex;

use super::folder::{Folder, plain};

const PAGE_BYTES: usize = 8_000;

/// List the files.
#[tool]
pub fn list_files(
    #[state] folder: &Folder,
    /// A folder.
    #[default(".".into())]
    path: String,
) -> Result<String> {
    let names: Vec<_> = folder.files(&path)?.iter().map(|file| folder.name(file)).collect();
    if names.is_empty() {
        return Ok("There are no files here, apart from any that are private or ignored.".into());
    }
    Ok(page(names, |_, left| format!("[{left} more files. List one folder.]")))
}

/// Find lines in all files.
#[tool]
pub fn search_files(
    #[state] folder: &Folder,
    /// A regular expression.
    pattern: String,
    /// A folder or file.
    #[default(".".into())]
    path: String,
) -> Result<String> {
    let (pattern, mut found, mut skipped) = (Regex::new(&pattern)?, Vec::new(), 0);
    for file in folder.files(&path)? {
        let Ok(text) = folder.text(&file) else {
            skipped += 1;
            continue;
        };
        let (name, text) = (folder.name(&file), plain(&text));
        let lines = text.lines().zip(1..).filter(|(line, _)| pattern.is_match(line));
        found.extend(lines.map(|(line, number)| format!("{name}:{number}: {}", cut(line, 200))));
    }
    if found.is_empty() {
        found.push("No line matches.".into());
    }
    let mut result = page(found, |_, left| format!("[{left} more lines. Narrow the search.]"));
    if skipped > 0 {
        result += &format!("\n[Files that could not be read as text: {skipped}]");
    }
    Ok(result)
}

/// Read a file, with line numbers.
#[tool]
pub fn read_file(
    #[state] folder: &Folder,
    /// The file.
    path: String,
    /// The first line.
    #[default(1)]
    from_line: usize,
) -> Result<String> {
    let file = folder.resolve(&path)?;
    let exact = folder.text(&file)?;
    let (text, first) = (plain(&exact), from_line.max(1));
    let count = text.lines().count();
    ensure!(first <= count.max(1), "{path} has only {count} lines.");
    folder.mark_as_seen(&file, &exact);
    if text.is_empty() {
        return Ok("The file is empty.".into());
    }
    let lines = text.lines().zip(1..).skip(first - 1);
    let lines = lines.map(|(line, number)| format!("{number}|{}", cut(line, PAGE_BYTES / 2)));
    Ok(page(lines.collect(), |shown, left| {
        format!("[{left} more lines. Read on with from_line {}.]", first + shown)
    }))
}

/// As many whole lines as fit. If some do not, `more` is told how many are shown and left.
fn page(mut lines: Vec<String>, more: impl Fn(usize, usize) -> String) -> String {
    let mut bytes = 0;
    let overflow = lines.iter().position(|line| {
        bytes += line.len() + 1;
        bytes > PAGE_BYTES
    });
    if let Some(shown) = overflow {
        let left = lines.split_off(shown).len();
        lines.push(more(shown, left));
    }
    lines.join("\n")
}
