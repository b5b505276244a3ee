//! Keeps each run in a JSON file.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use agent_tools::LockedFile;

use crate::{Record, RunError, RunStore, StoreError};

const MAX_MEBIBYTES: usize = 256;

/// A store in which a run's name is the name of its file. Keep nothing else in the folder.
///
/// Each save blocks its thread until the disk has it. For a server, use a database.
pub struct Folder(PathBuf);

impl Folder {
    /// The folder must exist.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// A name may come from a user, so it must not lead out of the folder.
    fn file(&self, name: &str) -> Result<OneFile, StoreError> {
        if Path::new(name).file_name() != Some(name.as_ref()) || !is_for_a_run(name) {
            return Err("a run's name here must be a plain file name".into());
        }
        Ok(OneFile(self.0.join(name)))
    }
}

/// Whether a file could be a run. macOS makes `.DS_Store`, and each save makes the other two.
fn is_for_a_run(name: &str) -> bool {
    !(name == ".DS_Store" || name.ends_with(".lock") || name.ends_with(".tmp"))
}

#[async_trait::async_trait]
impl RunStore for Folder {
    async fn load(&self, name: &str) -> Result<Option<String>, StoreError> {
        self.file(name)?.load(name).await
    }

    async fn save(
        &self,
        name: &str,
        record: &Record,
        previous: Option<&str>,
    ) -> Result<bool, StoreError> {
        self.file(name)?.save(name, record, previous).await
    }

    async fn with_open_actions(&self) -> Result<Vec<String>, StoreError> {
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.0)? {
            names.extend(entry?.file_name().into_string().ok().filter(|name| is_for_a_run(name)));
        }
        Ok(names)
    }
}

/// A store of one run.
pub(crate) struct OneFile(PathBuf);

impl OneFile {
    /// The store, and a name for its run that is the same however the path was written.
    pub fn at(path: &Path) -> Result<(Self, String), RunError> {
        let resolve = || {
            let path = std::path::absolute(path)?;
            Ok(path.with_file_name("").canonicalize()?.join(path.file_name().unwrap_or_default()))
        };
        let failed =
            |cause: std::io::Error| RunError::from_store(&path.display().to_string(), cause.into());
        let path = path.canonicalize().or_else(|_| resolve()).map_err(failed)?;
        let name = path.display().to_string();
        Ok((Self(path), name))
    }

    async fn is_unchanged(&self, name: &str, previous: Option<&str>) -> Result<bool, StoreError> {
        #[derive(serde::Deserialize)]
        struct Stored {
            #[serde(default)]
            revision: String,
        }
        let Some(json) = self.load(name).await? else { return Ok(true) };
        Ok(serde_json::from_str(&json).is_ok_and(|it: Stored| Some(&*it.revision) == previous))
    }
}

#[async_trait::async_trait]
impl RunStore for OneFile {
    async fn load(&self, name: &str) -> Result<Option<String>, StoreError> {
        let file = match fs::metadata(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file?,
        };
        if !file.is_file() {
            return Err("it is not a file".into());
        }
        check_size(name, file.len())?;
        Ok(Some(agent_tools::read_text(&self.0, u64::MAX)?).filter(|json| !json.is_empty()))
    }

    async fn save(
        &self,
        name: &str,
        record: &Record,
        previous: Option<&str>,
    ) -> Result<bool, StoreError> {
        check_size(name, record.json.len() as u64)?;
        // Check before locking too, so that no lock file is left beside a file that is not ours.
        if previous.is_none() && !self.is_unchanged(name, previous).await? {
            return Ok(false);
        }
        let file = LockedFile::lock(&self.0)?;
        let is_unchanged = self.is_unchanged(name, previous).await?;
        if is_unchanged {
            file.replace(&record.json)?;
        }
        Ok(is_unchanged)
    }

    async fn with_open_actions(&self) -> Result<Vec<String>, StoreError> {
        Ok(vec![self.0.display().to_string()])
    }
}

fn check_size(name: &str, bytes: u64) -> Result<(), RunError> {
    if bytes > (MAX_MEBIBYTES as u64) << 20 {
        return Err(RunError::TooLarge { name: name.into(), mebibytes: MAX_MEBIBYTES });
    }
    Ok(())
}
