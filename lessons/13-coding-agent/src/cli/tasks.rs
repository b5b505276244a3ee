//! Five small Rust projects whose tests fail. The demonstration uses the first.

use std::fs;

use anyhow::{Context, Result};
use tempfile::TempDir;

pub struct Task {
    pub name: &'static str,
    pub request: &'static str,
    /// The code as it is given, by its path in the project.
    code: &'static [(&'static str, &'static str)],
    pub tests: &'static str,
}

/// Takes a task's files from `tasks/NAME`.
macro_rules! task {
    ($name:literal, [$($file:literal),*], $request:literal) => {
        Task {
            name: $name,
            request: $request,
            code: &[$((concat!("src/", $file), include_str!(concat!("../../tasks/", $name, "/", $file)))),*],
            tests: include_str!(concat!("../../tasks/", $name, "/check.rs")),
        }
    };
}

pub const ALL: [Task; 5] = [
    task!("discount", ["lib.rs"], "A test fails. Find out why, and fix the code."),
    task!("compile", ["lib.rs"], "src/lib.rs does not compile. Fix it."),
    task!("initials", ["lib.rs"], "Write the body of `initials` in src/lib.rs."),
    task!("units", ["lib.rs", "units.rs"], "`duration` gives wrong answers. Fix the cause."),
    task!("median", ["lib.rs"], "Make `median` do what its comment says."),
];

const MANIFEST: &str = r#"[package]
name = "shop"
edition = "2024"

[lib]
test = false
doctest = false

[workspace]
"#;

const IN_EVERY_PROJECT: [(&str, &str); 5] = [
    ("Cargo.toml", MANIFEST),
    (".gitignore", "/target\n/Cargo.lock\n"),
    ("CHANGELOG.md", "# Changelog\n\n## Unreleased\n"),
    ("AGENTS.md", include_str!("../../tasks/AGENTS.md")),
    (".agents/skills/changelog/SKILL.md", include_str!("../../tasks/SKILL.md")),
];

impl Task {
    /// A new copy of the project, which lasts until it is dropped.
    pub fn set_up(&self) -> Result<TempDir> {
        let project = TempDir::new().context("cannot make a temporary folder")?;
        let tests = [("tests/check.rs", self.tests)];
        for (path, text) in IN_EVERY_PROJECT.iter().chain(self.code).chain(&tests) {
            write(&project, path, text)?;
        }
        Ok(project)
    }
}

pub fn write(project: &TempDir, path: &str, text: &str) -> Result<()> {
    let file = project.path().join(path);
    fs::create_dir_all(file.parent().unwrap_or(project.path()))?;
    fs::write(file, text).with_context(|| format!("cannot write the sample project's {path}"))
}
