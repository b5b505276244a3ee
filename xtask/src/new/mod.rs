//! `new`: writes `template/`, or a lesson, out as a project of the learner's own.
//!
//! The template is a member of the workspace, so it is compiled and tested with the crates.

mod from_lesson;
mod source;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path};

use anstream::println;
use anyhow::{Context, Result, ensure};

use crate::files;
use crate::lesson::Lesson;
pub use source::Source;

/// The template's own package name.
const NAME: &str = "my-agent";
/// Cargo keeps these for its own folders, or for Rust's own crates.
const RESERVED: [&str; 7] = ["build", "core", "deps", "examples", "incremental", "std", "test"];

/// Writes the project in `folder`, which may exist. If any of its files does, nothing is written.
pub fn new(folder: &Path, from: Option<&Lesson>, source: &Source) -> Result<()> {
    let place = path::absolute(folder).context("name a folder, as in `new ../my-agent`")?;
    let nearest = place.ancestors().find_map(|folder| folder.canonicalize().ok());
    let nearest = nearest.context("that folder's drive is not there")?;
    ensure!(nearest.is_dir(), "{} is a file. Name a folder", nearest.display());
    ensure!(
        !nearest.starts_with(files::root().canonicalize()?),
        "{} is inside the course. Name a folder outside it, such as ../{NAME}",
        folder.display()
    );

    let project = project(if place.exists() { &nearest } else { &place }, from, source)?;
    for (name, _) in &project {
        ensure!(
            folder.join(name).symlink_metadata().is_err(),
            "{} exists, so nothing was written. Name a new folder",
            folder.join(name).display()
        );
    }
    for (name, content) in &project {
        let file = folder.join(name);
        create(&file, content).with_context(|| format!("cannot write {}", file.display()))?;
    }
    println!("Made a project in {}. Its crates come from {source}.", folder.display());
    println!("In that folder, try `cargo run`, and read README.md.");
    Ok(())
}

/// Each file's path and content.
type Project = Vec<(String, Vec<u8>)>;

fn project(folder: &Path, from: Option<&Lesson>, source: &Source) -> Result<Project> {
    let read = |name: &str| files::read(&files::root().join("template").join(name));
    // The versions that the course is tested with. Cargo drops those that the project does not use.
    let lock = files::read(&files::root().join("Cargo.lock"))?;
    let name = package_name(&folder.file_name().unwrap_or_default().to_string_lossy(), &lock);

    let (template, standalone) = (read("Cargo.toml")?, read("standalone.toml")?);
    let (manifest, readme, mut project) = match from {
        Some(lesson) => (
            from_lesson::manifest(lesson, &template, &standalone)?,
            from_lesson::readme(lesson),
            from_lesson::program(lesson)?,
        ),
        None => (
            format!("{template}\n{standalone}"),
            read("README.md")?,
            vec![("src/main.rs".into(), read("src/main.rs")?.into())],
        ),
    };
    project.extend([
        ("Cargo.toml".into(), source.rewrite(&manifest.replacen(NAME, &name, 1)).into()),
        ("Cargo.lock".into(), lock.into()),
        ("README.md".into(), readme.replacen(NAME, &name, 1).into()),
        (".gitignore".into(), read(".gitignore")?.into()),
    ]);
    Ok(project)
}

/// The folder's name as Cargo allows it, or the template's where that would clash.
fn package_name(folder: &str, lock: &str) -> String {
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
    let is_taken = RESERVED.contains(&name.as_str()) || lock.contains(&format!("= \"{name}\""));
    if is_taken || !name.starts_with(char::is_alphabetic) { NAME.into() } else { name }
}

fn create(file: &Path, content: &[u8]) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(file)?.write_all(content)
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_folder_gives_a_name_that_cargo_takes() {
        for (folder, name) in [
            ("My Bot (2)", "my-bot-2"),
            ("help_desk", "help_desk"),
            ("2027", "my-agent"),
            ("助手", "my-agent"),
            ("test", "my-agent"),
            ("tokio", "my-agent"),
        ] {
            assert_eq!(super::package_name(folder, "name = \"tokio\"\n"), name);
        }
    }
}
