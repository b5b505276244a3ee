//! Lists what is in a folder, and whether each entry is indexed or skipped.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use ignore::WalkBuilder;

pub(crate) enum Entry {
    File,
    Skipped(&'static str),
    /// Skipped, and any pages that were stored from it must be removed.
    Withdrawn(&'static str),
    Unreadable(io::Error),
}

/// Everything under the folder `root`, in order, but nothing inside a folder that is skipped.
pub(crate) fn walk(root: &Path) -> BTreeMap<PathBuf, Entry> {
    // Outside a repository, only the folder's own .gitignore files count, and none above it.
    let is_in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
    let inside = root.to_owned();
    let walker = WalkBuilder::new(root)
        .follow_links(true)
        .require_git(is_in_repository)
        .parents(is_in_repository)
        .git_global(is_in_repository)
        .filter_entry(move |entry| {
            let leads_out = entry.path_is_symlink()
                && !entry.path().canonicalize().is_ok_and(|target| target.starts_with(&inside));
            entry.depth() == 0 || (no_document(entry.path()).is_none() && !leads_out)
        })
        .build();

    // The walker does not report what it skips. So each folder's entries are listed here too, and
    // count as skipped until the walker reaches them. The list also explains the walker's errors.
    let mut entries = BTreeMap::new();
    for path in walker.flatten().map(ignore::DirEntry::into_path) {
        entries.remove(&path);
        if path.is_file() {
            entries.insert(path, Entry::File);
        } else if !path.is_dir() {
            entries.insert(path, Entry::Skipped("it is not a file"));
        } else {
            match list(&path) {
                Ok(paths) => entries.extend(paths.into_iter().map(|it| passed_over(root, it))),
                Err(error) => _ = entries.insert(path, Entry::Unreadable(error)),
            }
        }
    }
    entries
}

fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

fn passed_over(root: &Path, path: PathBuf) -> (PathBuf, Entry) {
    let holds_itself = |target: &Path| {
        let mut above = path.ancestors().skip(1).flat_map(Path::canonicalize);
        path.is_symlink() && above.any(|folder| folder == target)
    };
    let entry = match (no_document(&path), path.canonicalize()) {
        (Some(reason), _) => Entry::Skipped(reason),
        (_, Err(error)) if error.kind() == io::ErrorKind::NotFound => {
            Entry::Skipped("it is a broken link")
        }
        (_, Err(error)) => Entry::Unreadable(error),
        (_, Ok(target)) if holds_itself(&target) => {
            Entry::Skipped("it links back to a folder above it")
        }
        (_, Ok(target)) if !target.starts_with(root) => {
            Entry::Withdrawn("it links out of the folder. To index it, name it")
        }
        _ => Entry::Withdrawn("git ignores it"),
    };
    (path, entry)
}

/// Why this is not a document, even if no .gitignore says so.
fn no_document(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.to_string_lossy();
    let is_beside = |page: &str| path.with_file_name(format!("{page}.html")).exists();
    let is_marked = |mark| path.join(mark).exists();
    if name.starts_with('.') {
        Some("it is hidden")
    } else if name.starts_with("~$") {
        Some("it is an editor's lock file")
    } else if ["node_modules", "__pycache__", "__MACOSX"].contains(&&*name)
        || ["CACHEDIR.TAG", "pyvenv.cfg"].into_iter().any(is_marked)
        || (name == "target" && path.with_file_name("Cargo.toml").exists())
        || name.strip_suffix("_files").is_some_and(is_beside)
    {
        Some("a program made it")
    } else {
        None
    }
}
