//! What the book adds to the Markdown, for a reader who has no checkout open beside it.

use anyhow::Result;
use pulldown_cmark::{Event, Parser, Tag};

use crate::files;
use crate::lesson::Lesson;
use crate::new::Source;
use crate::sync::{Marker, blocks};

/// Where a lesson keeps its exercise.
pub const EXERCISE: &str = "exercise/exercise.rs";

/// Puts a link to its file above each excerpt of source.
pub fn with_origins(text: &str) -> String {
    let mut page = text.to_owned();
    for block in blocks::find(text).iter().rev() {
        let marker = block.marker.and_then(|marker| Marker::parse(marker).ok());
        if let Some(path) = marker.as_ref().and_then(Marker::source_path) {
            let link = format!("<span class=\"origin\">[`{path}`](/{path})</span>");
            page.insert_str(block.range.start, &format!("{link}\n{}", block.margin));
        }
    }
    page
}

/// Ends each excerpt of JSON that stops half-way with `…`, and closes its brackets.
pub fn with_json_closed(text: &str) -> String {
    let mut page = text.to_owned();
    for block in
        blocks::find(text).iter().rev().filter(|it| text[it.range.start..].starts_with("```json\n"))
    {
        let (mut open, mut is_in_string, mut letters) = (Vec::new(), false, block.content.chars());
        while let Some(letter) = letters.next() {
            match (is_in_string, letter) {
                (true, '\\') => _ = letters.next(),
                (_, '"') => is_in_string = !is_in_string,
                (false, '{') => open.push('}'),
                (false, '[') => open.push(']'),
                (false, '}' | ']') => _ = open.pop(),
                _ => {}
            }
        }
        if !open.is_empty() {
            let fence = text[..block.range.end].rfind("```").unwrap_or(block.range.end);
            page.insert_str(
                fence,
                &format!("… {}\n{}", String::from_iter(open.iter().rev()), block.margin),
            );
        }
    }
    page
}

/// Shows the YAML that a Markdown file starts with as code. mdBook would take it for a heading.
pub fn with_front_matter_shown(text: &str) -> String {
    match text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")) {
        Some((yaml, rest)) => format!("```yaml\n---\n{yaml}\n---\n```\n{rest}"),
        None => text.to_owned(),
    }
}

/// An exercise's opening `//!` comment as Markdown, and the code after it.
pub fn task_and_code(exercise: &str) -> (String, String) {
    let task = exercise.lines().map_while(|line| line.strip_prefix("//!"));
    let task: Vec<_> = task.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    let code: Vec<_> = exercise.lines().skip(task.len()).collect();
    (task.join("\n"), code.join("\n").trim().to_owned())
}

/// Puts the exercise's task into its lesson.
pub fn with_task(text: &str, lesson: &Lesson) -> Result<String> {
    let (task, _) = task_and_code(&files::read(&lesson.folder().join(EXERCISE))?);
    let quoted: String = task.lines().map(|line| format!("> {line}\n")).collect();
    let (before, after) = text.split_at(place_for_task(text));
    Ok(format!("{before}\n\n{quoted}\n{after}"))
}

/// After the last paragraph or list that links to the exercise, or else at the end.
fn place_for_task(text: &str) -> usize {
    let (mut place, mut end_of_block) = (text.len(), 0);
    for (event, range) in Parser::new(text).into_offset_iter() {
        end_of_block = end_of_block.max(range.end);
        if matches!(event, Event::Start(Tag::Link { dest_url, .. }) if dest_url.ends_with(EXERCISE))
        {
            place = end_of_block;
        }
    }
    place
}

/// Adds "install Rust and get the code" under the page's title.
pub fn with_first_step(text: &str, source: &Source) -> String {
    let commands = match source {
        Source::Git(url) => {
            format!("git clone {url} agent-tools-in-rust\n> cd agent-tools-in-rust")
        }
        Source::Folder(root) => format!("cd \"{}\"", root.display()),
    };
    let (title, rest) = text.split_once('\n').unwrap_or((text, ""));
    format!(
        "{title}\n\n\
         > **First, install [Rust](https://rustup.rs) and get the code.** Run the book's commands \
         in its folder.\n>\n> ```console\n> {commands}\n> ```\n\n{rest}"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_names_its_file_and_output_does_not() {
        let excerpt = "1. See:\n\n   <!-- source: a/b.rs from \"fn\" -->\n   ```rust\n   ```\n";
        let link = "<span class=\"origin\">[`a/b.rs`](/a/b.rs)</span>";
        assert_eq!(with_origins(excerpt), excerpt.replace("-->", &format!("-->\n   {link}")));
        let output = "<!-- output: 01 -->\n```text\n```\n";
        assert_eq!(with_origins(output), output);
    }

    #[test]
    fn json_that_stops_half_way_is_closed() {
        let half = "- A\n\n  ```json\n  {\"a\": [\"}\\\"\", {},\n  ```\n";
        assert_eq!(with_json_closed(half), half.replace(",\n", ",\n  … ]}\n"));
        let whole = "```json\n{}\n```\n```rust\n{\n```\n";
        assert_eq!(with_json_closed(whole), whole);
    }

    #[test]
    fn a_task_loses_its_comment_marks_and_keeps_its_indentation() {
        let (task, code) = task_and_code("//! Do it.\n//!\n//! 1. One\n//!    more\n\nuse a;\n");
        assert_eq!((task.as_str(), code.as_str()), ("Do it.\n\n1. One\n   more", "use a;"));
    }

    #[test]
    fn the_task_follows_the_whole_block_that_last_links_to_it() {
        let text = "[a](exercise/exercise.rs)\n\n- [b](exercise/exercise.rs)\n- c\n\n## Next\n";
        assert_eq!(text[place_for_task(text)..].trim(), "## Next");
        assert_eq!(place_for_task("No link.\n"), 9);
    }
}
