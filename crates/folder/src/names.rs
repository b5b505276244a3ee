//! A name is a path from the top of the folder, with `/` between its parts.

use std::{
    io,
    path::{Path, PathBuf},
};

/// A name's folder, and its last part.
pub fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

/// `a`, `a/b` and `a/b/c`, for `a/b/c`.
pub fn lineage(name: &str) -> impl Iterator<Item = &str> {
    let folders = name.match_indices('/').map(|(at, _)| &name[..at]);
    folders.chain([name]).filter(|name| !name.is_empty())
}

/// The path with no link or `..` left in it. Only plain names may follow the part that exists.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    match path.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            // `file_name` is `None` for `..`. A link here is a broken one, and could lead anywhere.
            let real = real_path(path.parent()?)?.join(path.file_name()?);
            (!real.is_symlink()).then_some(real)
        }
        real => real.ok(),
    }
}

/// A relative path, with `/` between its parts on every system.
pub fn name_of(path: &Path) -> Option<String> {
    Some(path.iter().map(|part| part.to_str()).collect::<Option<Vec<_>>>()?.join("/"))
}
