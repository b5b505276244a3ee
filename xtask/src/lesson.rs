//! Finds the lessons. The folders are the only list of them, so adding one changes no code.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, bail};

use crate::files;

/// A folder `lessons/NN-name`.
#[derive(Debug, Clone)]
pub struct Lesson {
    /// Its place in the course.
    pub number: u32,
    /// The name of its package and of its binary.
    pub name: String,
    /// The folder's name, `NN-name`.
    pub id: String,
}

impl Lesson {
    /// Every lesson, in order.
    pub fn all() -> Result<Vec<Lesson>> {
        let mut lessons: Vec<Lesson> = Vec::new();
        for folder in files::list(&files::root().join("lessons"))? {
            if !folder.join("Cargo.toml").exists() {
                continue;
            }
            let id = folder.file_name().unwrap_or_default().to_string_lossy();
            let lesson = Lesson::from_id(&id)
                .with_context(|| format!("rename lessons/{id} to the form 09-my-lesson"))?;
            if let Some(twin) = lessons.iter().find(|other| other.number == lesson.number) {
                bail!("lessons/{id} has the number of lessons/{}: renumber one", twin.id);
            }
            lessons.push(lesson);
        }
        Ok(lessons)
    }

    fn from_id(id: &str) -> Option<Lesson> {
        let (number, name) = id.split_once('-')?;
        Some(Lesson { number: number.parse().ok()?, name: name.to_owned(), id: id.to_owned() })
    }

    /// The lesson after this one.
    pub fn next(&self) -> Result<Option<Lesson>> {
        let mut lessons = Lesson::all()?.into_iter();
        Ok(lessons.find(|lesson| lesson.number > self.number))
    }

    /// The lesson's folder.
    pub fn folder(&self) -> PathBuf {
        files::root().join("lessons").join(&self.id)
    }

    /// The lesson's prose.
    pub fn readme(&self) -> PathBuf {
        self.folder().join("README.md")
    }

    /// The README's first heading, or the folder's name until there is one.
    pub fn title(&self) -> String {
        let readme = files::read(&self.readme()).unwrap_or_default();
        let heading = readme.lines().find_map(|line| line.strip_prefix("# "));
        heading.unwrap_or(&self.id).trim().to_owned()
    }
}

/// `2`, `02`, `catalog-tool` and `02-catalog-tool` stand for the same lesson.
impl FromStr for Lesson {
    type Err = anyhow::Error;

    fn from_str(wanted: &str) -> Result<Lesson> {
        let found = Lesson::all()?.into_iter().find(|lesson| {
            wanted.parse() == Ok(lesson.number) || wanted == lesson.name || wanted == lesson.id
        });
        found.with_context(|| format!("there is no lesson `{wanted}`. See `cargo xtask list`"))
    }
}
