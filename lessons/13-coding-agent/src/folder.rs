//! [`Folder`]: checks every path that the model gives, before any file is touched.

use std::{
    collections::HashMap,
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result, ensure};
use ignore::WalkBuilder;

const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_PATH_BYTES: usize = 1_024;

/// The folder that the agent works in. Open one for each conversation.
#[derive(Clone)]
pub struct Folder {
    root: PathBuf,
    /// Each file's text when the model last read or wrote it.
    seen: Arc<Mutex<HashMap<PathBuf, String>>>,
}

impl Folder {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let root = path.canonicalize().ok().filter(|root| root.is_dir());
        let root = root.with_context(|| format!("there is no folder {path:?}. Check the path."))?;
        Ok(Self { root, seen: Arc::default() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where `path` really leads, if the agent may go there. The file need not exist.
    pub fn resolve(&self, path: &str) -> Result<PathBuf> {
        ensure!(path.len() <= MAX_PATH_BYTES, "that path is over {MAX_PATH_BYTES} bytes.");
        let outside = || format!("{path} is not inside the folder. Give a path like src/lib.rs.");
        let real = real_path(&self.root.join(path)).with_context(outside)?;
        let relative = real.strip_prefix(&self.root).ok().with_context(outside)?;

        let is_private = relative.iter().chain(Path::new(path)).any(is_private);
        let is_ignored = self.walker().build_matchers()[0].matched(relative, real.is_dir());
        ensure!(!is_private, "{path} is private: .git and .env are not read or written.");
        ensure!(!is_ignored.is_ignore(), "git ignores {path}, so it is not read or written.");
        Ok(real)
    }

    /// The files at or under `path` that the agent may read, with the shallowest first.
    pub fn files(&self, path: &str) -> Result<Vec<PathBuf>> {
        let start = self.resolve(path)?;
        ensure!(start.exists(), "{path} does not exist. Use list_files to see what does.");
        let mut walker = self.walker();
        walker.filter_entry(move |entry| {
            let is_on_the_way = entry.path().starts_with(&start) || start.starts_with(entry.path());
            is_on_the_way && !is_private(entry.file_name())
        });
        let entries = walker.build().flatten();
        let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let mut files: Vec<_> = files.map(|entry| (entry.depth(), entry.into_path())).collect();
        files.sort();
        Ok(files.into_iter().map(|(_, file)| file).collect())
    }

    /// A file's path from the folder. The rest of the path would tell the model the user's name.
    pub fn name(&self, file: &Path) -> String {
        let parts = file.iter().skip(self.root.iter().count());
        parts.map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/")
    }

    /// The exact text of a file that came from `resolve` or `files`.
    pub fn text(&self, file: &Path) -> Result<String> {
        let name = self.name(file);
        // Reading a pipe or a device might never end.
        ensure!(file.is_file(), "there is no file {name:?}. Use list_files to see the files.");
        ensure!(file.metadata()?.len() <= MAX_FILE_BYTES, "{name} is over the limit of 4 MiB.");
        let bytes = fs::read(file).with_context(|| format!("cannot read {name}"))?;
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        text.with_context(|| format!("{name} is not UTF-8 text."))
    }

    pub fn mark_as_seen(&self, file: &Path, text: &str) {
        self.seen.lock().unwrap().insert(file.into(), text.into());
    }

    /// A file's text, if it is still what the model saw. Otherwise an edit could undo someone's
    /// work.
    pub fn text_as_seen(&self, file: &Path) -> Result<String> {
        let (name, text) = (self.name(file), self.text(file)?);
        let seen = self.seen.lock().unwrap();
        let seen = seen.get(file).with_context(|| format!("read {name} before you change it."))?;
        ensure!(*seen == text, "{name} has changed since you read it. Read it again.");
        Ok(text)
    }

    /// Skips what git ignores, and follows no link.
    fn walker(&self) -> WalkBuilder {
        // Outside a repository, only the folder's own .gitignore files count, and none above it.
        let is_in_git = self.root.ancestors().any(|folder| folder.join(".git").exists());
        let mut walker = WalkBuilder::new(&self.root);
        walker.hidden(false).ignore(false).current_dir(&self.root);
        walker.require_git(is_in_git).parents(is_in_git).git_global(is_in_git);
        walker
    }
}

/// The path with no link or `..` left in it. Only plain names may follow the part that exists.
fn real_path(path: &Path) -> Option<PathBuf> {
    match path.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            // `file_name` is `None` for `..`. A link here is a broken one, and could lead anywhere.
            let real = real_path(path.parent()?)?.join(path.file_name()?);
            (!real.is_symlink()).then_some(real)
        }
        real => real.ok(),
    }
}

/// `.env` and its relatives hold keys, and a file in `.git` can make git run a program.
fn is_private(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name == ".git" || name.starts_with(".env")
}

/// Text as the model reads and writes it: with no byte-order mark, and `\n` at each line's end.
pub fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}
