//! Reads a user's text file, and makes a file that is theirs alone.

use std::{
    fs::{File, OpenOptions},
    io::Read,
    path::Path,
};

/// What is wrong with a user's file, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct FileError {
    place: String,
    problem: String,
}

impl FileError {
    pub(crate) fn new(place: impl ToString, problem: impl Into<String>) -> Self {
        Self { place: place.to_string(), problem: problem.into() }
    }
}

/// Reads a file of at most `max_bytes`: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: impl AsRef<Path>, max_bytes: u64) -> Result<String, FileError> {
    let path = path.as_ref();
    let problem = |problem: String| FileError::new(path.display(), problem);
    let bytes = read_bytes(path, max_bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(problem(format!("it is over the limit of {max_bytes} bytes. Split it up.")));
    }
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged || text.contains('\0') {
        let line = text.lines().take_while(|line| !line.contains(['\u{fffd}', '\0'])).count() + 1;
        return Err(problem(format!("line {line} is not UTF-8 text. Save the file as UTF-8.")));
    }
    Ok(text.into_owned())
}

/// Reads one byte past `max_bytes` at most, which is enough to tell that a file is too large.
pub(crate) fn read_bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes))
        .map_err(|error| FileError::new(path.display(), format!("{error}. Check the path.")))?;
    Ok(bytes)
}

/// As [`File::options`], but a file that these create can be read only by its owner. On Windows it
/// gets its folder's permissions.
pub fn owner_only() -> OpenOptions {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
