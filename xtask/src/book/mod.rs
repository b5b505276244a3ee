//! `book`: the lessons and the manual as a site, built by mdBook from the same Markdown files.

mod additions;
mod check;
mod glossary;
mod links;
mod pages;

use std::path::Path;
use std::process::Command;

use anstream::eprintln;
use anyhow::{Context, Result, ensure};

use crate::{cargo, files};

/// The default preprocessors would read `{{#…}}` in code, and the playground is another host.
const SETTINGS: &str = r#"
[book]
title = "Agent Tools in Rust"

[build]
build-dir = "site"
use-default-preprocessors = false

[output.html]
additional-css = ["layout.css"]
additional-js = ["layout.js"]
fold = { enable = true }
no-section-label = true
smart-punctuation = false
playground = { runnable = false }
search = { chapter = { "source" = { enable = false } } }
"#;

/// Builds the site in `target/book/site` and checks its links. With `serve`, then serves it.
pub fn book(serve: bool) -> Result<()> {
    for program in ["mdbook", "mdbook-mermaid"] {
        let version = Command::new(program).arg("--version").output();
        version.ok().with_context(|| {
            format!("{program} is missing. Get it with `cargo install --locked {program}`")
        })?;
    }
    let folder = files::root().join("target/book");
    if folder.exists() {
        std::fs::remove_dir_all(&folder).context("cannot clear target/book")?;
    }
    files::write(&folder.join("book.toml"), SETTINGS)?;
    pages::write(&folder.join("src"))?;
    // This puts Mermaid's script into the book, so that drawing a diagram needs no other host.
    run("mdbook-mermaid", "install", &folder)?;
    files::write(&folder.join("mermaid-init.js"), include_str!("diagrams.js"))?;
    files::write(&folder.join("layout.css"), include_str!("layout.css"))?;
    files::write(&folder.join("layout.js"), include_str!("layout.js"))?;
    run("mdbook", "build", &folder)?;
    files::write(&folder.join("site/404.html"), include_str!("404.html"))?;
    check::site(&folder.join("site"))?;

    eprintln!("The book is in {}.", files::shown(&folder.join("site/index.html")));
    if serve {
        run("mdbook", "serve", &folder)?;
    }
    Ok(())
}

fn run(program: &str, command: &str, folder: &Path) -> Result<()> {
    let has_worked = cargo::succeeds(Command::new(program).arg(command).current_dir(folder))?;
    ensure!(has_worked, "`{program} {command}` failed: see above. The book needs mdBook 0.5");
    Ok(())
}
