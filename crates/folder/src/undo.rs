//! Puts a folder back as it was before its last task.

use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use crate::{
    Changes, Checkpoint, Error, Folder, Result,
    checkpoint::{LOCK, RECORD, Record, VERSION, tasks},
    compare::Entry,
    disk::Disk,
    seen::fingerprint,
};

/// What [`undo`] did.
#[derive(Debug)]
pub struct Undone {
    /// What it changed.
    pub changes: Changes,
    /// Each file that it left as it is, and why.
    pub left: Vec<String>,
}

/// Undoes the last task that changed the folder, but for files that have been changed again since.
///
/// The undo is itself kept as a task, so it loses nothing, and a second one brings the work back.
/// A task that was killed has no known end, so all that has changed since it began is undone.
pub fn undo(folder: &Folder, copies: &Path) -> Result<Undone> {
    let (task, Record { before, after, .. }) = last_task(folder, copies)?;
    let known = before.iter().chain(after.iter().flatten());
    let known = known.map(|(name, entry)| (name.clone(), entry.clone())).collect();
    let start = Checkpoint::with_names(folder, copies, &known)?;
    let (now, disk) = (&start.before, &folder.0.disk);
    let after = after.as_ref().unwrap_or(now);

    let (mut names, mut left) = (Vec::new(), Vec::new());
    for name in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let (wanted, found) = (before.get(name), now.get(name));
        if wanted == found {
            continue;
        }
        if [wanted, found].iter().any(|it| matches!(it, Some(Entry::NotCopied { .. }))) {
            left.push(format!(
                "{name}: it is private, very large or unreadable, so it has no copy."
            ));
        } else if found != after.get(name) {
            left.push(format!("{name}: it has changed since the task.{}", copy_of(wanted, &task)));
        } else {
            names.push(name);
        }
    }

    // A folder's files go before the folder does, and come back after it.
    for &name in names.iter().rev() {
        let both = (before.get(name), now.get(name));
        if !matches!(both, (_, None) | (Some(Entry::File { .. }), Some(Entry::File { .. })))
            && let Err(error) = disk.remove(name)
            && error.kind() != io::ErrorKind::DirectoryNotEmpty
        {
            left.push(format!("{name}: {error}."));
        }
    }
    for name in names {
        if let Some(Err(error)) = before.get(name).map(|it| restore(disk, name, it, &task)) {
            left.push(format!("{name}: {error}.{}", copy_of(before.get(name), &task)));
        }
    }
    Ok(Undone { changes: start.finish()?, left })
}

fn last_task(folder: &Folder, copies: &Path) -> Result<(PathBuf, Record)> {
    let task = tasks(folder, copies).into_iter().find(|task| task.join(RECORD).exists());
    let task = task.ok_or(Error::NothingToUndo)?;
    let read = || {
        let record: Record = serde_json::from_slice(&fs::read(task.join(RECORD))?)?;
        if record.version > VERSION {
            return Err(io::Error::other("a newer release wrote them"));
        }
        Ok((record, File::open(task.join(LOCK))?.try_lock()))
    };
    match read().map_err(|error| Error::Copies(task.clone(), error))? {
        (Record { after: None, .. }, Err(TryLockError::WouldBlock)) => Err(Error::StillRunning),
        (record, _) => Ok((task, record)),
    }
}

fn copy_of(entry: Option<&Entry>, task: &Path) -> String {
    match entry {
        Some(Entry::File { copy, .. }) => {
            format!(" Its old text is in {}", task.join(copy).display())
        }
        _ => String::new(),
    }
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn restore(disk: &Disk, name: &str, entry: &Entry, task: &Path) -> io::Result<()> {
    let (parent, last) = crate::names::split(name);
    match entry {
        Entry::Folder => disk.make_folder(name).map(drop),
        Entry::File { copy, mode } => {
            let bytes = fs::read(task.join(copy))?;
            if fingerprint(&bytes) != *copy {
                return Err(io::Error::other("its copy is damaged"));
            }
            disk.write(name, &bytes)?;
            #[cfg(unix)]
            {
                use cap_std::fs::{Permissions, PermissionsExt};
                if disk.metadata(name)?.permissions().mode() & 0o777 != *mode {
                    disk.folder(parent)?.set_permissions(last, Permissions::from_mode(*mode))?;
                }
            }
            Ok(())
        }
        #[cfg(unix)]
        Entry::Link { target } => disk.make_folder(parent)?.symlink_contents(target, last),
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}
