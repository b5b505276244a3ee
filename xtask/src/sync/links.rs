//! Finds a page's relative links, and where they lead. Links to other sites are not followed.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Problem, is_markdown};
use crate::files;

pub struct Link {
    /// Its bytes in the page.
    pub range: Range<usize>,
    pub url: String,
    pub is_picture: bool,
}

pub fn relative(text: &str) -> impl Iterator<Item = Link> {
    Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter().filter_map(|(event, range)| {
        let (url, is_picture) = match event {
            Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => return None,
            Event::Start(Tag::Link { dest_url, .. }) => (dest_url, false),
            Event::Start(Tag::Image { dest_url, .. }) => (dest_url, true),
            _ => return None,
        };
        (!url.contains(':')).then(|| Link { range, url: url.into_string(), is_picture })
    })
}

/// The file that a link's `path` names. A folder stands for its README, if it has one.
pub fn resolve(page: &Path, path: &str) -> PathBuf {
    let mut file = if path.starts_with('/') { files::root() } else { page.with_file_name("") };
    for part in path.replace("%20", " ").split('/') {
        match part {
            "" | "." => {}
            ".." => _ = file.pop(),
            name => file.push(name),
        }
    }
    Some(file.join("README.md")).filter(|readme| readme.exists()).unwrap_or(file)
}

/// The broken links in `text`, which is the page at `page`.
pub fn broken(page: &Path, text: &str) -> Vec<Problem> {
    let problem = |Link { range, url, .. }| {
        let error = follow(page, &url).err()?;
        Some((range.start, format!("the link to {url} is broken: {error}")))
    };
    relative(text).filter_map(problem).collect()
}

fn follow(page: &Path, url: &str) -> Result<()> {
    let (path, anchor) = url.split_once('#').unwrap_or((url, ""));
    let target = if path.is_empty() { page.to_owned() } else { resolve(page, path) };
    ensure!(target.exists(), "there is no such file");
    if anchor.is_empty() {
        return Ok(());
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
