//! [`LockedFile`]: changes a file that other processes may be changing too.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use crate::Draft;

/// An exclusive lock on a file, for replacing it. The operating system releases the lock if the
/// process dies.
pub struct LockedFile {
    path: PathBuf,
    /// `FILE.lock`. The file itself cannot carry the lock, since each save replaces it.
    lock: File,
}

impl LockedFile {
    /// Waits until no other process has the file. The file need not exist yet.
    pub fn lock(path: &Path) -> io::Result<Self> {
        let file = Self::unlocked(path)?;
        file.lock.lock().map(|()| file)
    }

    /// As [`LockedFile::lock`], but gives `None` if another process has the file for all this time.
    pub fn lock_within(path: &Path, patience: Duration) -> io::Result<Option<Self>> {
        let (file, started) = (Self::unlocked(path)?, Instant::now());
        while started.elapsed() <= patience {
            match file.lock.try_lock() {
                Err(fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
                locked => return Ok(locked.map(|()| Some(file))?),
            }
        }
        Ok(None)
    }

    fn unlocked(path: &Path) -> io::Result<Self> {
        // Follow any symbolic link, so that everyone who uses the file shares one lock.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let lock = File::create(path.with_added_extension("lock"))?;
        Ok(Self { path, lock })
    }

    /// Deletes the file, with its lock and any copy that a killed process left.
    pub fn remove(self) -> io::Result<()> {
        fs::remove_file(&self.path)?;
        for extension in ["tmp", "lock"] {
            let _ = fs::remove_file(self.path.with_added_extension(extension));
        }
        Ok(())
    }

    /// Writes `FILE.tmp` and renames it, so that the file is always whole: the old one or the new
    /// one. A new file can be read only by its owner.
    pub fn replace(&self, content: &str) -> io::Result<()> {
        // The name is always the same, so the next save removes any copy that a killed process left.
        let name = self.path.with_added_extension("tmp");
        let _ = fs::remove_file(&name);
        let mut named = tempfile::Builder::new();
        named.prefix(name.file_name().unwrap_or_default()).rand_bytes(0);
        Draft::beside(&self.path, |folder| named.tempfile_in(folder))?.replace(content)
    }
}

impl Drop for LockedFile {
    fn drop(&mut self) {
        // Unlock explicitly. Closing is not enough while a starting child process shares the
        // handle.
        let _ = self.lock.unlock();
    }
}
