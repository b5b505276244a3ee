//! The folder, its edits and its commands, in temporary folders.

#[cfg(unix)]
mod commands;
mod edits;
mod guidance;
mod ignored;
mod paths;
mod undo;

use std::{
    fmt::Display,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

use agent_folder::{Change, Error, Folder};
use tempfile::TempDir;

/// The folder is `project`, so that what is outside it is still the test's own.
struct Project {
    above: TempDir,
    folder: OnceLock<Folder>,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self { above: TempDir::new().unwrap(), folder: OnceLock::new() };
        fs::create_dir(project.path("")).unwrap();
        files.iter().for_each(|(name, text)| project.put(name, text));
        project
    }

    /// It is opened when it is first used.
    fn folder(&self) -> &Folder {
        self.folder.get_or_init(|| Folder::open(self.path("")).unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.above.path().join("project").join(name)
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn get(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    fn git(&self, args: &[&str]) -> String {
        git(&self.path(""), args)
    }

    fn read(&self, path: &str) -> String {
        said(self.folder().read(path))
    }

    fn list(&self) -> Vec<String> {
        self.folder().files(".").unwrap().files.iter().map(ToString::to_string).collect()
    }

    fn make(&self, change: Result<Change, Error>) -> String {
        said(change.and_then(|change| self.folder().apply(&change)))
    }

    fn write(&self, path: &str, text: &str) -> String {
        self.make(self.folder().after([]).write(path, text))
    }

    fn edit(&self, path: &str, old: &str, new: &str) -> String {
        self.make(self.folder().after([]).replace(path, old, new, false))
    }

    #[track_caller]
    fn expect_out_of_reach(&self, path: &str, reason: &str) {
        let plan = self.folder().after([]);
        has(self.read(path), reason);
        has(self.write(path, "changed"), reason);
        has(self.edit(path, "secret", "changed"), reason);
        has(said(plan.rename(path, "moved")), reason);
        has(said(plan.delete(path)), reason);
    }
}

fn git(folder: &Path, args: &[&str]) -> String {
    let output = Command::new("git").current_dir(folder).args(args).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// What the model would read.
fn said(outcome: Result<impl Display, Error>) -> String {
    outcome.map_or_else(|error| format!("Error: {error}"), |it| it.to_string())
}

#[track_caller]
fn has(text: impl AsRef<str>, part: &str) {
    testkit::expect_contains("the text", part, text.as_ref());
}
