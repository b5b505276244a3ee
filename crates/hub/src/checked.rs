//! Notes that a file's hash was right, so that it is not read again until it changes.

use std::{
    fs::{self, File, Metadata},
    io,
    path::Path,
    time::{Duration, SystemTime},
};

use crate::Pinned;

/// A file system's clock is coarse, so a file that has just changed could change again unnoticed.
const SETTLING: Duration = Duration::from_secs(2);

/// Whether the file at `path` is the one that is `pinned`.
pub(crate) async fn is_intact(pinned: &Pinned, path: &Path) -> io::Result<bool> {
    let file = File::open(path)?;
    let is_settled = |time: &SystemTime| time.elapsed().is_ok_and(|age| age > SETTLING);
    let Some(changed) = last_change(&file.metadata()?).filter(is_settled) else {
        return pinned.matches(file).await;
    };
    let (note_path, note) =
        (path.with_added_extension("checked"), format!("{} {changed:?}", pinned.sha256));
    if fs::read_to_string(&note_path).is_ok_and(|earlier| earlier == note) {
        return Ok(true);
    }
    let matches = pinned.matches(file).await?;
    if matches {
        // In a read-only cache, the hash is simply checked each time.
        let _ = fs::write(note_path, note);
    }
    Ok(matches)
}

/// Unix keeps a time of change that, unlike the time of modification, no program can set.
#[cfg(unix)]
fn last_change(file: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since_1970 = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32);
    Some(SystemTime::UNIX_EPOCH + since_1970)
}

#[cfg(not(unix))]
fn last_change(_: &Metadata) -> Option<SystemTime> {
    None
}
