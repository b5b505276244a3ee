//! Points the Markdown's links at the book's own pages, so that they work wherever it is put.

use std::path::{Path, PathBuf};

use crate::files;
use crate::sync::links::{Link, relative, resolve};

/// What a link leads to.
#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    /// A text file or a folder, which becomes a page.
    Page(PathBuf),
    /// A picture or another file that is not text, which is copied as it is.
    Copy(PathBuf),
}

impl Target {
    /// Where it is in the book.
    pub fn address(&self) -> String {
        let address = match self {
            Target::Copy(file) => format!("source/{}", files::shown(file)),
            Target::Page(file) => {
                let name = files::shown(file);
                match name.split('/').collect::<Vec<_>>()[..] {
                    ["README.md"] => "index.md".to_owned(),
                    ["lessons", lesson, "README.md"] => format!("lessons/{lesson}/index.md"),
                    ["docs", page] if page.ends_with(".md") => name,
                    // mdBook treats the first `.md` in a link as the end of the file's name.
                    _ => format!("source/{}.md", name.replace(".md", "-md")),
                }
            }
        };
        // GitHub Pages leaves out what starts with a dot, and a space would end a link.
        address.replace("/.", "/dot-").replace(' ', "-")
    }
}

/// Points each relative link and picture at its place in the book, and adds new ones to `targets`.
pub fn rewrite(source: &Path, text: &str, targets: &mut Vec<Target>) -> String {
    let up = "../".repeat(Target::Page(source.to_owned()).address().matches('/').count());
    let mut edits = Vec::new();
    for Link { range, url, is_picture } in relative(text) {
        let link = url.split('#').next().unwrap_or_default();
        let Some(at) = text[range.clone()].rfind(&format!("]({link}")) else { continue };
        if link.is_empty() {
            continue;
        }
        let file = resolve(source, link);
        let is_binary = std::fs::read(&file).is_ok_and(|bytes| str::from_utf8(&bytes).is_err());
        let target = if is_picture || is_binary { Target::Copy(file) } else { Target::Page(file) };
        let start = range.start + at + "](".len();
        edits.push((start..start + link.len(), format!("{up}{}", target.address())));
        if !targets.contains(&target) {
            targets.push(target);
        }
    }
    // The parser gives a link before the picture inside it, but the link's address comes later.
    edits.sort_by_key(|(range, _)| range.start);
    let mut rewritten = text.to_owned();
    for (range, address) in edits.into_iter().rev() {
        rewritten.replace_range(range, &address);
    }
    rewritten
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(text: &str) -> (String, Vec<Target>) {
        let mut targets = Vec::new();
        (rewrite(&files::root().join("docs/page.md"), text, &mut targets), targets)
    }

    #[test]
    fn links_lead_to_pages_and_each_file_is_listed_once() {
        let (text, targets) = rewritten(
            "[a](../README.md#top) [`b`](../.ci/run) [c](#here) [d](https://example.com) [e](..)",
        );
        assert_eq!(
            text,
            "[a](../index.md#top) [`b`](../source/dot-ci/run.md) [c](#here) \
             [d](https://example.com) [e](../index.md)"
        );
        assert_eq!(
            targets,
            ["README.md", ".ci/run"].map(|it| Target::Page(files::root().join(it)))
        );
    }

    #[test]
    fn a_picture_is_copied_even_from_inside_a_link() {
        let (text, targets) = rewritten("[![a](a%20b.png)](limits.md)");
        assert_eq!(text, "[![a](../source/docs/a-b.png)](../docs/limits.md)");
        assert_eq!(targets[1], Target::Copy(files::root().join("docs/a b.png")));
    }
}
