//! What can go wrong with a file of cases or a report.

use std::path::PathBuf;

/// Why a test set or a report could not be read or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are what their names say")]
pub enum Error {
    /// The file is missing, too large or not text.
    #[error(transparent)]
    Read(#[from] agent_tools::FileError),
    /// The text is not in the format.
    #[error("{place}: {problem}. {next_step}")]
    Invalid { place: String, problem: String, next_step: &'static str },
    /// Saving would have replaced a file.
    #[error("{} exists, and is left as it is. Save the report under a new name.", .0.display())]
    Exists(PathBuf),
    /// The report could not be written.
    #[error("cannot save {} ({cause}). Save the report somewhere else.", path.display())]
    Write { path: PathBuf, cause: std::io::ErrorKind },
}

impl Error {
    pub(crate) fn invalid(
        place: impl ToString,
        problem: impl ToString,
        next_step: &'static str,
    ) -> Self {
        Self::Invalid { place: place.to_string(), problem: problem.to_string(), next_step }
    }
}
