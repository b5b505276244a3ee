//! Checks the built site: each link leads somewhere, and nothing is loaded from another host.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::files;

pub fn site(folder: &Path) -> Result<()> {
    let problems = problems_under(folder)?;
    ensure!(problems.is_empty(), "fix the book's links:\n{}", problems.join("\n"));
    Ok(())
}

fn problems_under(path: &Path) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    if path.is_dir() {
        for entry in files::list(path)? {
            problems.extend(problems_under(&entry)?);
        }
    // The 404 page is skipped, because its links start from the site's root.
    } else if path.extension().is_some_and(|it| it == "html") && !path.ends_with("404.html") {
        for tag in files::read(path)?.split('<').filter_map(|rest| Some(rest.split_once('>')?.0)) {
            let values =
                [" href=\"", " src=\""].map(|name| tag.split_once(name)?.1.split('"').next());
            for address in values.into_iter().flatten() {
                let is_fine = match address.contains(':') || address.starts_with("//") {
                    true => tag.starts_with("a "),
                    false => leads_somewhere(path, address),
                };
                problems.extend((!is_fine).then(|| format!("{}: {address}", files::shown(path))));
            }
        }
    }
    Ok(problems)
}

fn leads_somewhere(page: &Path, address: &str) -> bool {
    let (file, anchor) = address.split_once('#').unwrap_or((address, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let has_anchor = |html: String| html.contains(&format!(" id=\"{anchor}\""));
    target.exists() && (anchor.is_empty() || files::read(&target).is_ok_and(has_anchor))
}

#[test]
fn a_missing_page_a_missing_heading_and_a_foreign_script_are_found() {
    let folder = tempfile::tempdir().unwrap();
    let good = r##"<h1 id="top"><a href="a.html#top"><a href="https://example.com">"##;
    let bad = r##"<a href="b.html"><a href="#end"><script src="https://example.com/a.js">"##;
    files::write(&folder.path().join("a.html"), &format!("{good}{bad}")).unwrap();
    assert_eq!(problems_under(folder.path()).unwrap().len(), 3);
}
