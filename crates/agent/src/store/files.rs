//! Keeps each run in a JSON file.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use agent_tools::LockedFile;

use crate::{Listed, Record, RunError, RunStore, StoreError, Which};

const MAX_MEBIBYTES: usize = 256;
/// A save holds its file's lock for a moment. A process that is paused may hold it for ever.
const PATIENCE: Duration = Duration::from_secs(10);

/// A store in which a run's name is the name of its file. Keep nothing else in the folder.
///
/// A list reads every file, so for many runs use a database.
pub struct Folder(Option<PathBuf>);

impl Folder {
    /// The folder must exist.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(Some(path.into()))
    }

    /// Does `work` on the run's file, on a thread that may block.
    async fn with_file<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&Path, &str) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        let path = match &self.0 {
            None => PathBuf::from(name),
            // A name may come from a user, so it must not lead out of the folder.
            Some(folder)
                if Path::new(name).file_name() == Some(name.as_ref()) && is_for_a_run(name) =>
            {
                folder.join(name)
            }
            Some(_) => return Err("a run's name here must be a plain file name".into()),
        };
        let name = name.to_owned();
        match tokio::runtime::Handle::try_current() {
            Ok(runtime) => runtime.spawn_blocking(move || work(&path, &name)).await?,
            Err(_) => work(&path, &name),
        }
    }
}

/// Whether a file could be a run. macOS makes `.DS_Store`, and each save makes the other two.
fn is_for_a_run(name: &str) -> bool {
    !(name == ".DS_Store" || name.ends_with(".lock") || name.ends_with(".tmp"))
}

#[async_trait::async_trait]
impl RunStore for Folder {
    async fn load(&self, name: &str) -> Result<Option<String>, StoreError> {
        self.with_file(name, read).await
    }

    async fn save(
        &self,
        name: &str,
        record: &Record,
        previous: Option<&str>,
    ) -> Result<bool, StoreError> {
        check_size(name, record.json.len() as u64)?;
        let (json, previous) = (record.json.clone(), previous.map(str::to_owned));
        self.with_file(name, move |path, name| {
            // So that no lock file is left beside a file that is not ours, or that has gone.
            if fs::metadata(path).is_ok_and(|file| file.len() > 0) != previous.is_some() {
                return Ok(false);
            }
            let file = lock(path, name)?;
            let is_unchanged =
                read(path, name)?.map(|json| revision_in(&json)) == previous.map(Some);
            if is_unchanged {
                file.replace(&json)?;
            }
            Ok(is_unchanged)
        })
        .await
    }

    async fn delete(&self, name: &str) -> Result<(), StoreError> {
        self.with_file(name, |path, name| {
            let Some(json) = read(path, name)? else { return Ok(()) };
            match Listed::read((name.into(), Record::read(name, json).summary)).problem {
                Some(_) => Err("it cannot be read as a run, so it was left as it is".into()),
                None => Ok(lock(path, name)?.remove()?),
            }
        })
        .await
    }

    async fn list(
        &self,
        which: Which<'_>,
        after: &str,
        limit: usize,
    ) -> Result<Vec<(String, String)>, StoreError> {
        let mut names = Vec::new();
        for entry in self.0.iter().map(fs::read_dir).next().transpose()?.into_iter().flatten() {
            let entry = entry?;
            names.extend(entry.file_name().into_string().ok().filter(|_| entry.path().is_file()));
        }
        names.retain(|name| is_for_a_run(name) && name.as_str() > after);
        names.sort();
        let mut page = Vec::new();
        for name in names {
            let record = match self.load(&name).await {
                Ok(None) => continue,
                Ok(Some(json)) => Record::read(&name, json),
                Err(error) => Record::unreadable(&error, String::new()),
            };
            let matches = match which {
                Which::OwnedBy(owner) => record.owner.as_deref() == owner,
                Which::Open => record.has_open_actions,
            };
            page.extend(matches.then_some((name, record.summary)));
            if page.len() == limit {
                break;
            }
        }
        Ok(page)
    }
}

/// A store for one file, and a name for its run that is the same however the path was written.
pub(super) fn one(path: &Path) -> Result<(Arc<dyn RunStore>, String), RunError> {
    let resolve = || {
        let path = std::path::absolute(path)?;
        Ok(path.with_file_name("").canonicalize()?.join(path.file_name().unwrap_or_default()))
    };
    let failed = |cause: StoreError| RunError::from_store(&path.display().to_string(), cause);
    let path = path
        .canonicalize()
        .or_else(|_| resolve())
        .map_err(|it: std::io::Error| failed(it.into()))?;
    let name = path.to_str().ok_or_else(|| failed("its path is not UTF-8".into()))?;
    Ok((Arc::new(Folder(None)), name.into()))
}

pub(super) fn was_written_within(path: &str, time: Duration) -> bool {
    let written = fs::metadata(path).and_then(|file| file.modified());
    written.is_ok_and(|at| at.elapsed().unwrap_or_default() < time)
}

/// Whether another process holds the file for longer than a save takes.
pub(super) fn is_locked(path: &str) -> bool {
    let (path, a_save) = (Path::new(path), Duration::from_millis(100));
    path.with_added_extension("lock").exists()
        && LockedFile::lock_within(path, a_save).is_ok_and(|lock| lock.is_none())
}

fn lock(path: &Path, name: &str) -> Result<LockedFile, StoreError> {
    Ok(LockedFile::lock_within(path, PATIENCE)?.ok_or_else(|| RunError::Busy(name.into()))?)
}

fn read(path: &Path, name: &str) -> Result<Option<String>, StoreError> {
    let file = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        file => file?,
    };
    if !file.is_file() {
        return Err("it is not a file".into());
    }
    check_size(name, file.len())?;
    fs::File::open(path)?;
    let not_text = |_| RunError::NotARun { name: name.into(), cause: "it is not text".into() };
    Ok(Some(agent_tools::read_text(path, u64::MAX).map_err(not_text)?)
        .filter(|json| !json.is_empty()))
}

/// `None` if the text is not even JSON.
fn revision_in(json: &str) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Stored {
        #[serde(default)]
        revision: String,
    }
    serde_json::from_str(json).ok().map(|it: Stored| it.revision)
}

fn check_size(name: &str, bytes: u64) -> Result<(), RunError> {
    if bytes > (MAX_MEBIBYTES as u64) << 20 {
        return Err(RunError::TooLarge { name: name.into(), mebibytes: MAX_MEBIBYTES });
    }
    Ok(())
}
