//! One exact file, and the check that bytes are that file.

use std::{
    fs::File,
    io::{self, Read, Seek},
};

use sha2::{Digest, Sha256};

/// One file of a repository, at one commit.
#[derive(Debug, Clone, Copy)]
pub struct Pinned {
    /// Such as `ibm-granite/granite-4.0-350m`.
    pub repository: &'static str,
    /// The commit's whole hash.
    pub commit: &'static str,
    /// The path within the repository.
    pub name: &'static str,
    /// The size.
    pub bytes: u64,
    /// The SHA-256 hash, in lower-case hexadecimal.
    pub sha256: &'static str,
}

impl Pinned {
    /// Whether `file` holds exactly these bytes.
    pub(crate) async fn matches(self, mut file: File) -> io::Result<bool> {
        let check = move || {
            file.rewind()?;
            let (mut hash, mut buffer) = (Sha256::new(), vec![0; 1 << 18]);
            while let count @ 1.. = file.read(&mut buffer)? {
                hash.update(&buffer[..count]);
            }
            let hex: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
            Ok(hex == self.sha256)
        };
        tokio::task::spawn_blocking(check).await?
    }
}
