//! Lays the Markdown out for mdBook. Each file that it links to becomes a page too, so that links
//! to source work wherever the book is put.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::files;
use crate::lesson::Lesson;

/// Writes every page into `folder`, and the table of contents.
pub fn write(folder: &Path) -> Result<()> {
    let mut sources = vec![files::root().join("README.md")];
    sources.extend(Lesson::all()?.iter().map(Lesson::readme));
    // The README ends with a table of the manual, which gives the order.
    let readme = files::read(&sources[0])?;
    let mut manual = files::list(&files::root().join("docs"))?;
    manual.sort_by_key(|page| readme.rfind(&files::shown(page)));
    sources.extend(manual);

    // The list grows as links are found, so only what the course links to is in the book.
    let mut contents = ["Lessons", "Manual", "Files"].map(|part| (part, Vec::new()));
    let mut next = 0;
    while let Some(source) = sources.get(next).cloned() {
        let text = with_links_to_pages(&source, &markdown(&source)?, &mut sources);
        let (name, page) = (files::shown(&source), page_of(&source));
        let title = text.lines().find_map(|line| line.strip_prefix("# ")).unwrap_or(&name);
        let lesson = Lesson::all()?.into_iter().find(|lesson| lesson.readme() == source);
        let (part, title) = match lesson {
            Some(lesson) => (0, format!("{}. {title}", lesson.number)),
            None if next == 0 => (0, "Start here".into()),
            None if name.starts_with("docs/") => (1, title.into()),
            None => (2, name.replace('_', "\\_")),
        };
        contents[part].1.push(format!("- [{title}]({page})\n"));
        files::write(&folder.join(page), &text)?;
        next += 1;
    }
    contents[2].1.sort();
    let parts = contents.map(|(part, entries)| format!("\n# {part}\n\n{}", entries.concat()));
    files::write(&folder.join("SUMMARY.md"), &format!("# Summary\n{}", parts.concat()))
}

fn markdown(source: &Path) -> Result<String> {
    let name = files::shown(source);
    if source.is_dir() {
        let entries = files::list(source)?.into_iter();
        let list: String = entries.map(|entry| format!("- `{}`\n", files::shown(&entry))).collect();
        return Ok(format!("# `{name}`\n\n{list}"));
    }
    let text = files::read(source)?;
    Ok(match source.extension().unwrap_or_default().to_string_lossy().as_ref() {
        "md" => text,
        language => format!("# `{name}`\n\n``````{language}\n{}\n``````\n", text.trim_end()),
    })
}

/// Points each relative link at its file's page, and adds that file to `sources` if it is new.
fn with_links_to_pages(source: &Path, text: &str, sources: &mut Vec<PathBuf>) -> String {
    let up = "../".repeat(page_of(source).matches('/').count());
    let (mut rewritten, mut copied) = (String::new(), 0);
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        let Event::Start(Tag::Link { dest_url, .. }) = event else { continue };
        let link = dest_url.split('#').next().unwrap_or_default();
        let Some(at) = text[range.clone()].rfind(&format!("]({link}")) else { continue };
        if link.is_empty() || link.contains(':') {
            continue;
        }
        let target = target_of(source, link);
        let start = range.start + at + "](".len();
        rewritten += &format!("{}{up}{}", &text[copied..start], page_of(&target));
        copied = start + link.len();
        if !sources.contains(&target) {
            sources.push(target);
        }
    }
    rewritten + &text[copied..]
}

fn target_of(source: &Path, link: &str) -> PathBuf {
    let mut target = if link.starts_with('/') { files::root() } else { source.with_file_name("") };
    for part in link.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = target.pop(),
            name => target.push(name),
        }
    }
    Some(target.join("README.md")).filter(|readme| readme.exists()).unwrap_or(target)
}

/// Where a file's page is in the book.
fn page_of(source: &Path) -> String {
    let name = files::shown(source);
    match name.strip_suffix("README.md") {
        Some(folder) => format!("{folder}index.md"),
        None if name.ends_with(".md") => name,
        // GitHub Pages leaves out what starts with a dot.
        None => format!("source/{name}.md").replace("/.", "/dot-"),
    }
}

#[test]
fn links_lead_to_pages_and_each_file_is_listed_once() {
    let (page, mut sources) = (files::root().join("docs/page.md"), Vec::new());
    let text =
        "[a](../README.md#top) [`b`](../.ci/run) [c](#here) [d](https://example.com) [e](..)";
    assert_eq!(
        with_links_to_pages(&page, text, &mut sources),
        "[a](../index.md#top) [`b`](../source/dot-ci/run.md) [c](#here) [d](https://example.com) \
         [e](../index.md)"
    );
    assert_eq!(Vec::from_iter(sources.iter().map(|it| files::shown(it))), ["README.md", ".ci/run"]);
}
