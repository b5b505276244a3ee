//! `sync`: keeps the prose true. A marker above a fenced block says where the block's content
//! comes from, and this fills it in or checks it. `docs/adding-a-lesson.md` lists the markers.

pub(crate) mod blocks;
mod excerpt;
pub(crate) mod links;
mod marker;

use std::path::{Path, PathBuf};

use anstream::eprintln;
use anyhow::{Context, Result, bail, ensure};

use crate::files;
use crate::lesson::Lesson;
use crate::terminal::{GREEN, RED, diff, paint};
use blocks::Block;
pub(crate) use marker::Marker;

/// What to do with the prose.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Rewrite every stale block, and report what rewriting cannot fix.
    Write,
    /// Change nothing, and report stale blocks too.
    Check,
    /// Rewrite only the blocks that show the snapshot of the lesson with this number.
    WriteOutputOf(u32),
}

/// Something to fix, and the byte of the page at which it starts.
type Problem = (usize, String);

/// Fills or checks the pages named in `only`, or every page if it is empty.
pub fn sync(mode: Mode, only: &[PathBuf]) -> Result<()> {
    let mut count = 0;
    for page in if only.is_empty() { pages()? } else { named(only)? } {
        let text = files::read(&page)?;
        let (filled, mut problems) = fill(&text, mode);
        if !matches!(mode, Mode::WriteOutputOf(_)) {
            problems.extend(blocks::stray_markers(&text));
            problems.extend(links::broken(&page, &text));
        }
        if mode != Mode::Check && filled != text {
            files::write(&page, &filled)?;
            eprintln!("Updated {}", files::shown(&page));
        }
        count += problems.len();
        report(&page, &text, problems);
    }
    ensure!(count == 0, "the prose has {count} problem(s): see above");
    if !matches!(mode, Mode::WriteOutputOf(_)) {
        eprintln!("{}", paint(GREEN, "The prose is up to date."));
    }
    Ok(())
}

fn pages() -> Result<Vec<PathBuf>> {
    // The lessons come first, since the manual adds up their costs.
    let mut pages = Vec::from_iter(Lesson::all()?.iter().map(Lesson::readme));
    pages.push(files::root().join("README.md"));
    pages.extend(files::list(&files::root().join("docs"))?);
    pages.retain(|page| is_markdown(page) && page.exists());
    Ok(pages)
}

/// The pages at `paths`, which the user gave from their own folder.
fn named(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let pages = pages()?;
    let find = |path: &PathBuf| {
        let wanted = path.canonicalize().ok();
        let page = pages.iter().find(|page| page.canonicalize().ok() == wanted);
        page.cloned().with_context(|| {
            let path = path.display();
            format!("{path} is not a page. Name README.md, a file in docs/ or a lesson's README.md")
        })
    };
    paths.iter().map(find).collect()
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

/// The page with its blocks filled, and what went wrong on the way.
fn fill(text: &str, mode: Mode) -> (String, Vec<Problem>) {
    let mut filled = text.to_owned();
    let mut problems = Vec::new();
    // From the last block to the first, so that a change moves no block that is still to come.
    for block in blocks::find(text).iter().rev() {
        match new_content(block, mode) {
            Ok(Some(content)) => filled.replace_range(block.range.clone(), &block.with(&content)),
            Ok(None) => {}
            Err(error) => problems.push((block.range.start, format!("{error:#}"))),
        }
    }
    (filled, problems)
}

/// What to write into a block, if anything.
fn new_content(block: &Block, mode: Mode) -> Result<Option<String>> {
    let marker = block.marker.map(Marker::parse).transpose();
    let marker = match mode {
        Mode::WriteOutputOf(lesson) => marker.ok().flatten().filter(|it| it.shows_snapshot(lesson)),
        Mode::Write | Mode::Check => {
            let marker = marker?;
            ensure!(
                !block.is_rust() || marker.as_ref().and_then(Marker::source_path).is_some(),
                "nothing compiles this Rust block. Move the code to a source file and put \
                 `<!-- source: PATH -->` above the block"
            );
            marker
        }
    };
    let Some(marker) = marker else {
        return Ok(None);
    };
    let content = marker.content()?;
    if content == block.content {
        return Ok(None);
    }
    if mode == Mode::Check {
        let diff = diff(&block.content, &content);
        bail!("this block is stale. Run `cargo xtask sync`\n{diff}");
    }
    Ok(Some(content))
}

fn report(page: &Path, text: &str, mut problems: Vec<Problem>) {
    problems.sort();
    for (start, problem) in problems {
        let line = text[..start].matches('\n').count() + 1;
        let place = format!("{}:{line}:", files::shown(page));
        eprintln!("{} {problem}", paint(RED, place));
    }
}
