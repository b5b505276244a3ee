//! Why a file could not be fetched. Network errors and disk errors are separate variants.

use std::{io, path::PathBuf};

/// Why a file could not be fetched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by its variant's message")]
pub enum Error {
    /// The server could not be reached, refused, or sent something else.
    #[error(
        "cannot download {file} ({cause}). The model needs the network once: \
         check it and run again."
    )]
    Download { file: &'static str, cause: String },

    /// The cache cannot be read or written.
    #[error("cannot use {} in the model cache ({cause}). \
        Fix that, or set HF_HUB_CACHE to another folder.", path.display())]
    Cache { path: PathBuf, cause: io::Error },

    /// The file in the cache has been changed.
    #[error("{} does not match its SHA-256 hash. \
        Delete it and run again to download it.", .0.display())]
    Damaged(PathBuf),

    /// The file is not in the cache, and downloads are turned off.
    #[error("{} is missing, and HF_HUB_OFFLINE forbids a download. \
        Unset it for one run.", .0.display())]
    Offline(PathBuf),
}
