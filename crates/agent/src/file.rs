//! Saves a run to a file, and keeps two runs from undoing each other's work there.

use std::{
    fs::{self, File, TryLockError},
    hash::{DefaultHasher, Hasher},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use crate::{Run, RunError, run::VERSION};

const MAX_BYTES: u64 = 256 << 20;
const PATIENCE: Duration = Duration::from_millis(250);

/// The sole right to write a run's file. The system lifts it if the process dies.
pub(crate) struct Claim {
    path: PathBuf,
    /// `FILE.lock`. The file itself cannot carry the lock, since each save replaces it.
    lock: File,
}

impl Run {
    /// Reads a saved run. As after [`Run::save`], the run then belongs to that file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, RunError> {
        let path = path.as_ref();
        let bytes = read(path).map_err(failed(path))?;
        let mut run = parse(path, &bytes)?;
        run.remember(resolve(path)?, &bytes);
        Ok(run)
    }

    /// Saves the run as JSON. The file is always whole: the old one, or the new one.
    ///
    /// It replaces only what this run itself last read or wrote there. Anything else is an
    /// error, and is left alone.
    ///
    /// From now on the run saves itself there just before and after each action. So an action
    /// runs at most once, even if the process is killed, or two of them resume the run.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<(), RunError> {
        self.save_under(&self.claim(resolve(path.as_ref())?)?)
    }

    /// Claims the file that the run belongs to, if it has one.
    pub(crate) fn claim_file(&self) -> Result<Option<Claim>, RunError> {
        self.files.last().map(|(path, _)| self.claim(path.clone())).transpose()
    }

    /// Fails if another run has got further with this one's file, or is at work on it.
    pub(crate) fn check_file(&self) -> Result<(), RunError> {
        match self.files.last() {
            Some((path, _)) if lock_path(path).exists() => self.claim(path.clone()).map(drop),
            _ => Ok(()),
        }
    }

    fn claim(&self, path: PathBuf) -> Result<Claim, RunError> {
        // Once before, so that no lock file is left beside what is not ours.
        self.check_unchanged(&path)?;
        let lock = File::options().create(true).append(true).open(lock_path(&path));
        let lock = lock.map_err(failed(&path))?;
        // Another run's save is soon over, and is waited for. Its action may take minutes.
        let started = Instant::now();
        while let Err(error) = lock.try_lock() {
            match error {
                TryLockError::Error(cause) => return Err(RunError::File { path, cause }),
                _ if started.elapsed() > PATIENCE => return Err(RunError::Busy(path)),
                _ => std::thread::sleep(PATIENCE / 50),
            }
        }
        let claim = Claim { path, lock };
        self.check_unchanged(&claim.path)?;
        Ok(claim)
    }

    fn check_unchanged(&self, path: &Path) -> Result<(), RunError> {
        let bytes = match read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            bytes => bytes.map_err(failed(path))?,
        };
        if bytes.is_empty() || self.files.contains(&(path.into(), digest(&bytes))) {
            return Ok(());
        }
        parse(path, &bytes).and(Err(RunError::Changed(path.into())))
    }

    pub(crate) fn save_under(&mut self, Claim { path, .. }: &Claim) -> Result<(), RunError> {
        let bytes = serde_json::to_vec_pretty(self).map_err(io::Error::from);
        let bytes = bytes.and_then(|bytes| replace(path, &bytes).map(|()| bytes));
        self.remember(path.clone(), &bytes.map_err(failed(path))?);
        Ok(())
    }

    fn remember(&mut self, path: PathBuf, bytes: &[u8]) {
        self.files.retain(|(other, _)| *other != path);
        self.files.push((path, digest(bytes)));
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is just starting shares the handle.
        let _ = self.lock.unlock();
    }
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Run, RunError> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u64,
    }
    let path = path.to_owned();
    serde_json::from_slice(bytes).map_err(|error| match serde_json::from_slice(bytes) {
        Ok(Versioned { version }) if version > VERSION => RunError::Version { path, version },
        _ => RunError::NotARun { path, cause: error.to_string() },
    })
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    check_size(&bytes).map(|()| bytes)
}

/// Writes beside the file and renames over it. A new file can be read only by its owner.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    check_size(bytes)?;
    let folder = path.parent().unwrap_or(path);
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    // So that the rename outlasts a power cut, on the systems that can open a folder.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

fn check_size(bytes: &[u8]) -> io::Result<()> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(io::Error::other("a saved conversation takes 256 MiB at most"));
    }
    Ok(())
}

/// One name for the file, however it was reached, so that all its users share one lock.
fn resolve(path: &Path) -> Result<PathBuf, RunError> {
    let new_file = || {
        let path = std::path::absolute(path)?;
        Ok(path.with_file_name("").canonicalize()?.join(path.file_name().unwrap_or_default()))
    };
    path.canonicalize().or_else(|_| new_file()).map_err(failed(path))
}

fn lock_path(path: &Path) -> PathBuf {
    path.with_added_extension("lock")
}

fn digest(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

fn failed(path: &Path) -> impl Fn(io::Error) -> RunError {
    move |cause| RunError::File { path: path.into(), cause }
}
