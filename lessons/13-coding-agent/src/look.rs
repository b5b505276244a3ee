//! The tools that look at files. Each keeps its result short, and says what it has left out.

use std::fmt;

use agent_folder::Folder;
use agent_tools::{cut, tool};
use anyhow::{Result, ensure};
use regex::Regex;

const PAGE_BYTES: usize = 8_000;

/// List the files.
#[tool(in_order)]
pub fn list_files(
    #[state] folder: &Folder,
    /// A folder.
    #[default(".".into())]
    path: String,
) -> Result<String> {
    let (listing, mut page) = (folder.files(&path)?, Page::default());
    listing.files.iter().for_each(|file| page.add(file));
    let none = "There are no files here, apart from any that are private or ignored.";
    Ok(page.text(none, "List one folder.") + &skipped(&listing.misnamed))
}

/// Find lines in all files.
#[tool(in_order)]
pub fn search_files(
    #[state] folder: &Folder,
    /// A regular expression.
    pattern: String,
    /// A folder or file.
    #[default(".".into())]
    path: String,
) -> Result<String> {
    let (pattern, listing) = (Regex::new(&pattern)?, folder.files(&path)?);
    let (mut page, mut unread) = (Page::default(), listing.misnamed);
    for file in listing.files {
        let searched = folder.skim(&file, |text| {
            let shown_before = page.lines.len();
            for (line, number) in text.lines().zip(1..).filter(|(line, _)| pattern.is_match(line)) {
                page.add(format_args!("{file}:{number}: {}", cut(line, 200)));
            }
            page.lines.len() > shown_before
        });
        unread.extend(searched.err().map(|_| file.to_string()));
    }
    Ok(page.text("No line matches.", "Narrow the search.") + &skipped(&unread))
}

/// Read a file, with line numbers.
#[tool(in_order)]
pub fn read_file(
    #[state] folder: &Folder,
    /// The file.
    path: String,
    /// The first line.
    #[default(1)]
    from_line: usize,
    /// The last line.
    to_line: Option<usize>,
) -> Result<String> {
    let (text, mut page) = (folder.read(&path)?, Page::default());
    let (first, last, count) =
        (from_line.max(1), to_line.unwrap_or(usize::MAX), text.lines().count());
    ensure!(first <= count.max(1), "{path} has only {count} lines.");
    ensure!(first <= last, "to_line is before from_line.");
    for (line, number) in text.lines().zip(1..).take(last).skip(first - 1) {
        page.add(format_args!("{number}|{}", cut(line, PAGE_BYTES / 2)));
    }
    let next = format!("Read on with from_line {}.", first + page.lines.len());
    Ok(page.text("The file is empty.", &next))
}

/// Ask the user to let you read and change a private file.
#[tool(action = allow, in_order)]
pub fn ask_for_file(
    #[state] folder: &Folder,
    /// The file.
    path: String,
) -> Result<Access> {
    Ok(Access { private_file: folder.locate(&path)? })
}

fn allow(folder: &Folder, Access { private_file }: Access) -> String {
    folder.allow(&private_file);
    format!("You may now use {private_file}.")
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Access {
    private_file: String,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Send {} to the model, with any secret that is in it.", self.private_file)
    }
}

/// As many whole lines as fit. The rest are only counted.
#[derive(Default)]
struct Page {
    lines: Vec<String>,
    bytes: usize,
    left_out: usize,
}

impl Page {
    fn add(&mut self, line: impl ToString) {
        let line = line.to_string();
        self.bytes += line.len() + 1;
        if self.bytes <= PAGE_BYTES { self.lines.push(line) } else { self.left_out += 1 }
    }

    fn text(&self, if_empty: &str, for_more: &str) -> String {
        match (self.lines.join("\n"), self.left_out) {
            (text, 0) if text.is_empty() => if_empty.into(),
            (text, 0) => text,
            (text, left) => format!("{text}\n[{left} more lines. {for_more}]"),
        }
    }
}

fn skipped(names: &[String]) -> String {
    match names.len() {
        0 => String::new(),
        count => {
            format!("\n[Files that could not be read: {count}. {}]", cut(&names.join(", "), 200))
        }
    }
}
