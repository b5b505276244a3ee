//! A report on disk.

use std::{
    io,
    path::{Path, PathBuf},
};

use agent_tools::Draft;
use serde::Serialize;

use crate::{Error, Report, stored};

const MAX_FILE_BYTES: u64 = 256 << 20;

/// A new file for a report. It never replaces a file that it did not make.
#[derive(Debug)]
pub struct ReportFile {
    path: PathBuf,
    is_made: bool,
}

#[derive(Serialize)]
struct Stored<'a> {
    version: u64,
    #[serde(flatten)]
    report: &'a Report,
}

impl ReportFile {
    /// Checks that `path` is free and can be written. Call it before you spend anything.
    pub fn new(path: impl Into<PathBuf>) -> Result<Self, Error> {
        let file = Self { path: path.into(), is_made: false };
        if file.path.symlink_metadata().is_ok() {
            return Err(Error::Exists(file.path));
        }
        Draft::private(&file.path).map_err(|cause| file.error(cause))?;
        Ok(file)
    }

    /// Writes the report. Call it after each run, and an interruption loses nothing.
    pub fn save(&mut self, report: &Report) -> Result<(), Error> {
        self.write(report).map_err(|cause| self.error(cause))?;
        self.is_made = true;
        Ok(())
    }

    /// Reads a report that was saved.
    pub fn load(path: impl AsRef<Path>) -> Result<Report, Error> {
        let json = agent_tools::read_text(&path, MAX_FILE_BYTES)?;
        let next_step = "Give a report that a test set saved.";
        stored::parse(&json).map_err(|it| Error::invalid(path.as_ref().display(), it, next_step))
    }

    /// Written beside the file and then renamed, so the file is never half written.
    fn write(&self, report: &Report) -> io::Result<()> {
        let json = serde_json::to_string_pretty(&Stored { version: stored::VERSION, report })?;
        let (draft, json) = (Draft::private(&self.path)?, json + "\n");
        if self.is_made { draft.replace(&json) } else { draft.create(&json) }
    }

    fn error(&self, cause: io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::AlreadyExists => Error::Exists(self.path.clone()),
            cause => Error::Write { path: self.path.clone(), cause },
        }
    }
}
