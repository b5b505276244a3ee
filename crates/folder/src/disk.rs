//! [`Disk`]: the only code that opens, writes or removes a file in the folder.

use std::{
    io::{self, Read, Seek, Write},
    path::Path,
};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
#[cfg(unix)]
use cap_std::fs::MetadataExt;
use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use cap_tempfile::TempFile;

use crate::names::split;

/// Opens each part of a name from the part before it, and follows no link. So a link that is
/// swapped in after a path was checked leads nowhere: not out of the folder, nor to a secret in it.
pub struct Disk(Dir);

impl Disk {
    pub fn open(root: &Path) -> io::Result<Self> {
        Dir::open_ambient_dir(root, cap_std::ambient_authority()).map(Self)
    }

    pub fn folder(&self, name: &str) -> io::Result<Dir> {
        parts(name).try_fold(self.0.try_clone()?, |dir, part| dir.open_dir_nofollow(part))
    }

    pub fn make_folder(&self, name: &str) -> io::Result<Dir> {
        parts(name).try_fold(self.0.try_clone()?, |dir, part| match dir.create_dir(part) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            _ => dir.open_dir_nofollow(part),
        })
    }

    pub fn metadata(&self, name: &str) -> io::Result<Metadata> {
        let (parent, last) = split(name);
        self.folder(parent)?.symlink_metadata(last)
    }

    /// A plain file's bytes. A pipe or a device counts as not found, since reading might never end.
    pub fn read(&self, name: &str, max_bytes: u64) -> io::Result<(Vec<u8>, Metadata)> {
        let (parent, last) = split(name);
        let file = self.folder(parent)?.open_with(last, options().read(true))?;
        let (metadata, mut bytes) = (file.metadata()?, Vec::new());
        if !metadata.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        if metadata.len() > max_bytes {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        file.take(max_bytes).read_to_end(&mut bytes)?;
        Ok((bytes, metadata))
    }

    /// Fills a new file and renames it over the old, so that a crash leaves one of them whole. On
    /// Linux the new file has no name while it is filled, so a kill leaves nothing behind.
    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let (parent, last) = split(name);
        let dir = self.make_folder(parent)?;
        let mut draft = TempFile::new(&dir)?;
        let old = dir.symlink_metadata(last).ok().filter(Metadata::is_file);
        if let Some(old) = &old
            && !can_replace(old, &draft.as_file().metadata()?)
        {
            return overwrite(dir.open_with(last, options().read(true).write(true))?, bytes);
        }
        // Before the write, so that others cannot read it meanwhile, and after, which clears setuid.
        let keep_permissions =
            |file: &File| old.iter().try_for_each(|old| file.set_permissions(old.permissions()));
        keep_permissions(draft.as_file())?;
        draft.write_all(bytes)?;
        keep_permissions(draft.as_file())?;
        draft.as_file().sync_all()?;
        draft.replace(last)
    }

    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let ((from_parent, from), (to_parent, to)) = (split(from), split(to));
        self.folder(from_parent)?.rename(from, &self.make_folder(to_parent)?, to)
    }

    /// Removes a file, a link or an empty folder.
    pub fn remove(&self, name: &str) -> io::Result<()> {
        let (parent, last) = split(name);
        let dir = self.folder(parent)?;
        if dir.symlink_metadata(last)?.is_dir() {
            dir.remove_dir(last)
        } else {
            dir.remove_file(last)
        }
    }
}

/// If a file has several names, as with a hard link: which file it is, and how many it has.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn hard_links(file: &Metadata) -> Option<((u64, u64), u64)> {
    #[cfg(unix)]
    if file.is_file() && file.nlink() > 1 {
        return Some(((file.dev(), file.ino()), file.nlink()));
    }
    None
}

fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split('/').filter(|part| !part.is_empty())
}

fn options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.follow(FollowSymlinks::No).nonblock(true);
    options
}

/// A new file would not share the old one's other names, and may have another owner.
#[cfg_attr(not(unix), allow(unused_variables))]
fn can_replace(old: &Metadata, new: &Metadata) -> bool {
    #[cfg(unix)]
    if (old.uid(), old.gid()) != (new.uid(), new.gid()) {
        return false;
    }
    hard_links(old).is_none()
}

/// If the new bytes cannot be written, as on a full disk, the old ones are put back.
fn overwrite(mut file: File, bytes: &[u8]) -> io::Result<()> {
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;
    let mut fill = |bytes: &[u8]| {
        file.rewind()?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_all()
    };
    fill(bytes).inspect_err(|_| drop(fill(&old)))
}
