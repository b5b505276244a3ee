//! [`Draft`]: writes a file so that a crash leaves either the old one or the new one, whole.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

/// A temporary file, which is filled and then renamed to the real one. It is deleted if dropped.
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    /// A draft of `path`. A new file can be read only by its owner.
    pub fn private(path: &Path) -> io::Result<Self> {
        Self::beside(path, |folder| NamedTempFile::new_in(folder))
    }

    /// A rename is atomic only within one file system, so `make` is given the file's own folder.
    pub(crate) fn beside(
        path: &Path,
        make: impl FnOnce(&Path) -> io::Result<NamedTempFile>,
    ) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        Ok(Self { file: make(&path.with_file_name(""))?, path })
    }

    /// Saves `content`. A file that is there already is replaced, and its permissions are kept.
    pub fn replace(self, content: &str) -> io::Result<()> {
        if let Ok(old) = fs::metadata(&self.path) {
            self.file.as_file().set_permissions(old.permissions())?;
        }
        self.save(content, |file, path| file.persist(path))
    }

    /// Saves `content`, or fails if the file is there already.
    pub fn create(self, content: &str) -> io::Result<()> {
        self.save(content, |file, path| file.persist_noclobber(path))
    }

    fn save(
        mut self,
        content: &str,
        rename: fn(NamedTempFile, &Path) -> Result<File, tempfile::PersistError>,
    ) -> io::Result<()> {
        self.file.as_file_mut().write_all(content.as_bytes())?;
        self.file.as_file().sync_all()?;
        rename(self.file, &self.path)?;
        // So that the rename outlasts a power cut, on the systems that can open a folder.
        let _ = File::open(self.path.with_file_name("")).and_then(|folder| folder.sync_all());
        Ok(())
    }
}
