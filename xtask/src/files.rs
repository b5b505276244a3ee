//! The workspace's files, with errors that say which file.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

/// The workspace's root folder.
pub fn root() -> PathBuf {
    // Prefer the value at run time, which stays right if the checkout moves or shares its target
    // folder.
    let xtask = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    let mut root = PathBuf::from(xtask);
    root.pop();
    root
}

/// A path as messages show it: from the workspace's root.
pub fn shown(path: &Path) -> String {
    let relative = path.strip_prefix(root()).unwrap_or(path);
    relative.display().to_string().replace('\\', "/")
}

/// Reads a text file, with `\n` at the end of each line whatever the editor saved.
pub fn read(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", shown(path)))?;
    Ok(text.replace("\r\n", "\n"))
}

/// Writes a text file, making its folder if need be.
pub fn write(path: &Path, text: &str) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", shown(path)))
}

/// Deletes a file if it is there.
pub fn remove(path: &Path) -> Result<()> {
    if path.exists() {
        fs::remove_file(path).with_context(|| format!("cannot delete {}", shown(path)))?;
    }
    Ok(())
}

/// What a folder holds, sorted by name. A folder that is not there holds nothing.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .with_context(|| format!("cannot list {}", shown(folder)))?;
    paths.sort();
    Ok(paths)
}
