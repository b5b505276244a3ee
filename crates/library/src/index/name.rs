//! The name by which a page's source refers to its file.
//!
//! The store knows a file by its absolute path. That often holds the user's name, so a source,
//! which a model reads, has only the path from the folder that was indexed.

use std::path::Path;

pub(super) fn from_folder(folder: &Path, file: &Path) -> String {
    let parts = file.strip_prefix(folder).unwrap_or(file).iter();
    parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// For a file that is indexed by itself.
pub(super) fn alone(file: &Path) -> String {
    from_folder(file.parent().filter(|_| file.is_absolute()).unwrap_or(Path::new("")), file)
}

/// The name that `source` has for `file`, unless it is a `url` or an absolute path.
pub(super) fn used_by(source: &str, file: &Path) -> Option<String> {
    let is_used = |name: &String| {
        source.strip_prefix(name).is_some_and(|place| place.is_empty() || place.starts_with('#'))
    };
    file.ancestors().skip(1).map(|folder| from_folder(folder, file)).find(is_used)
}

/// Replaces `file` with `name` in a source such as `/home/ada/a.pdf#page=3`. A `url` stays as it
/// is.
pub(super) fn in_source(source: &str, file: &str, name: &str) -> String {
    match source.strip_prefix(file) {
        Some(place) if place.is_empty() || place.starts_with('#') => format!("{name}{place}"),
        _ => source.into(),
    }
}
