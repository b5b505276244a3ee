//! Finds the relative links that lead nowhere. Links to other sites are not followed.

use std::path::Path;

use anyhow::{Result, ensure};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Problem, is_markdown};
use crate::files;

/// The broken links in `text`, which is the page at `page`.
pub fn broken(page: &Path, text: &str) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        if let Event::Start(
            Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. },
        ) = event
            && link_type != LinkType::Email
            && !dest_url.contains(':')
            && let Err(error) = follow(page, &dest_url)
        {
            problems.push((range.start, format!("the link to {dest_url} is broken: {error}")));
        }
    }
    problems
}

fn follow(page: &Path, link: &str) -> Result<()> {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = path.replace("%20", " ");
    let mut target = match path.strip_prefix('/') {
        Some(from_root) => files::root().join(from_root),
        None if path.is_empty() => page.to_owned(),
        None => page.with_file_name(path),
    };
    ensure!(target.exists(), "there is no such file");
    if anchor.is_empty() {
        return Ok(());
    }
    if target.is_dir() {
        target.push("README.md");
    }
    ensure!(is_markdown(&target), "an anchor can be checked only in a Markdown file");
    let anchors = anchors(&files::read(&target)?);
    ensure!(anchors.iter().any(|it| it == anchor), "its headings are #{}", anchors.join(", #"));
    Ok(())
}

/// The anchors that GitHub gives a page's headings.
fn anchors(text: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut heading = String::new();
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                let mut slug = heading.to_lowercase().replace(' ', "-");
                slug.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
                let numbered = (1..).map(|repeat| format!("{slug}-{repeat}"));
                let mut candidates = [slug.clone()].into_iter().chain(numbered);
                anchors.extend(candidates.find(|anchor| !anchors.contains(anchor)));
            }
            _ => {}
        }
    }
    anchors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anchors_are_made_as_on_github() {
        let page = "# The `#[tool]` macro: why?\n```sh\n# a comment\n```\n## Run it\n## Run it\n";
        assert_eq!(anchors(page), ["the-tool-macro-why", "run-it", "run-it-1"]);
    }

    #[test]
    fn a_link_needs_its_file_and_its_heading() {
        let folder = tempfile::tempdir().unwrap();
        let page = folder.path().join("page.md");
        files::write(&page, "# Here").unwrap();
        files::write(&folder.path().join("sub/README.md"), "# There").unwrap();

        let good = "[a](#here) [b](sub) [c](sub/README.md#there) [d](sub#there) `[e](code)` \
                    [f](https://example.com/gone) <me@example.com>";
        assert_eq!(broken(&page, good), []);
        for bad in ["[a](#there)", "[b](gone.md)", "[c](sub#here)", "![d](x.png)", "[e]\n\n[e]: x"]
        {
            assert_eq!(broken(&page, bad).len(), 1, "{bad}");
        }
    }
}
