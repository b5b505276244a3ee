//! Lays the Markdown out for mdBook. Each file that it links to becomes a page too.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::additions::{self, EXERCISE};
use super::glossary;
use super::links::{self, Target};
use crate::lesson::Lesson;
use crate::new::Source;
use crate::{files, git};

/// Writes every page into `folder`, and the table of contents.
pub fn write(folder: &Path) -> Result<()> {
    let lessons = Lesson::all()?;
    let start = files::root().join("README.md");
    // The README ends with a table of the manual, which gives the order.
    let readme = files::read(&start)?;
    let mut manual = files::list(&files::root().join("docs"))?;
    manual.retain(|page| page.extension().is_some_and(|it| it == "md"));
    manual.sort_by_key(|page| readme.rfind(&files::shown(page)));
    let chapters = [start].into_iter().chain(lessons.iter().map(Lesson::readme)).chain(manual);
    let mut targets: Vec<_> = chapters.map(Target::Page).collect();

    // The list grows as links are found, so only what the course links to is in the book.
    let (mut course, mut manual, mut others) = (String::new(), String::new(), Vec::new());
    // For each page, a link to each page that leads to it.
    let (mut next, mut ways_back) = (0, HashMap::<String, Vec<String>>::new());
    while let Some(target) = targets.get(next).cloned() {
        next += 1;
        let address = target.address();
        let source = match target {
            Target::Page(source) => source,
            Target::Copy(file) => {
                copy(&file, &folder.join(address))?;
                continue;
            }
        };
        let lesson = lessons.iter().find(|lesson| source.starts_with(lesson.folder()));
        let (title, text) = if address.starts_with("source/") {
            others
                .push(format!("  - [{}]({address})\n", files::shown(&source).replace('_', "\\_")));
            let own = lesson
                .map(|it| format!("[lesson {}: {}](/lessons/{})", it.number, it.title(), it.id));
            let back = own.unwrap_or_else(|| ways_back[&address].join(", or to "));
            (format!("`{}`", files::shown(&source)), file_page(&source, &back)?)
        } else {
            let (title, text) = chapter(&source, lesson, &lessons)?;
            let part = if address.starts_with("docs/") { &mut manual } else { &mut course };
            *part += &format!("- [{title}]({address})\n");
            (title, text)
        };
        let mut linked = Vec::new();
        files::write(&folder.join(address), &links::rewrite(&source, &text, &mut linked))?;
        for target in linked {
            let back = format!("[{title}](/{})", files::shown(&source).replace(' ', "%20"));
            ways_back.entry(target.address()).or_default().push(back);
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
    }
    others.sort();
    let others = others.concat();
    let contents =
        format!("# Summary\n\n# Lessons\n\n{course}\n# Manual\n\n{manual}- [Files]()\n{others}");
    files::write(&folder.join("SUMMARY.md"), &contents)
}

/// The title and the text of the README, a lesson, or a page of the manual.
fn chapter(source: &Path, lesson: Option<&Lesson>, lessons: &[Lesson]) -> Result<(String, String)> {
    let name = files::shown(source);
    let mut text = additions::with_origins(&additions::with_json_closed(&files::read(source)?));
    text = match name.as_str() {
        glossary::PAGE => glossary::in_sections(&text, lessons),
        _ => glossary::with_links(&text, &files::read(&files::root().join(glossary::PAGE))?),
    };
    // A reader may start at the README or at lesson 1.
    if name == "README.md" || lesson.is_some_and(|lesson| lesson.number == 1) {
        text = additions::with_first_step(&text, &Source::of_checkout());
    }
    let title = text.lines().find_map(|line| line.strip_prefix("# ")).unwrap_or(&name);
    Ok(match lesson {
        Some(lesson) => {
            (format!("{}. {title}", lesson.number), additions::with_task(&text, lesson)?)
        }
        None if name == "README.md" => ("Start here".to_owned(), text),
        None => (title.to_owned(), text),
    })
}

/// A page that shows a file or a folder. `back` is a link to where its reader came from.
fn file_page(source: &Path, back: &str) -> Result<String> {
    let fenced = |language: &str, code: &str| format!("``````{language}\n{code}\n``````\n");
    let body = if source.is_dir() {
        listing(source)?
    } else if source.ends_with(EXERCISE) {
        let (task, code) = additions::task_and_code(&files::read(source)?);
        format!("{task}\n\n{}", fenced("rust", &code))
    } else {
        let text = files::read(source)?;
        match source.extension().unwrap_or_default().to_string_lossy().as_ref() {
            "md" => additions::with_front_matter_shown(&text),
            "rs" => fenced("rust", text.trim_end()),
            language => fenced(language, text.trim_end()),
        }
    };
    Ok(format!("# `{}`\n\nBack to {back}.\n\n{body}", files::shown(source)))
}

/// A link to each thing in a folder. What git ignores may be private, and is left out.
fn listing(folder: &Path) -> Result<String> {
    let names = files::list(folder)?.into_iter().map(|entry| files::shown(&entry));
    let public = names.filter(|name| git::output(&["check-ignore", "--", name]).is_none());
    Ok(public.map(|name| format!("- [`{name}`](/{})\n", name.replace(' ', "%20"))).collect())
}

fn copy(file: &Path, to: &Path) -> Result<()> {
    let copied = to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::copy(file, to));
    copied.map(drop).with_context(|| format!("cannot copy {} into the book", files::shown(file)))
}

#[test]
fn a_folder_links_to_what_it_holds() {
    let page = file_page(&files::root().join(".ci"), "").unwrap();
    assert!(page.contains("- [`.ci/run`](/.ci/run)\n"), "{page}");
}
