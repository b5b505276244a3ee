//! [`Checkpoint`]: a copy of the folder, from which to tell what a task has changed.

use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use cap_std::fs::Metadata;
use serde::{Deserialize, Serialize};

use crate::{
    Changes, Error, Folder, Result,
    compare::{Entry, State},
    names::split,
    secret::{has_key, has_secret_name},
    seen::fingerprint,
};

pub const VERSION: u32 = 1;
pub const RECORD: &str = "task.json";
pub const LOCK: &str = "lock";
const MAX_COPY_BYTES: u64 = 16 << 20;
const MAX_TOTAL_BYTES: u64 = 1 << 30;
const TASKS_KEPT: usize = 10;

/// All that git does not ignore in a folder, as it was when a task began. It is kept on disk and
/// apart from the user's repository, so that [`undo`](crate::undo()) works even after a kill.
pub struct Checkpoint {
    pub(crate) folder: Folder,
    copies: PathBuf,
    /// Holds the record, and a copy of each file, named by its fingerprint.
    task: PathBuf,
    pub(crate) before: State,
    _running: File,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub before: State,
    /// `None` until the task ends. Then both hold only what differs.
    pub after: Option<State>,
}

impl Checkpoint {
    /// Copies the folder to a new place in `copies`, which only its owner can read.
    pub fn take(folder: &Folder, copies: &Path) -> Result<Self> {
        Self::with_names(folder, copies, &State::new())
    }

    /// Also looks at `known`, even if git has come to ignore some of it.
    pub(crate) fn with_names(folder: &Folder, copies: &Path, known: &State) -> Result<Self> {
        let failed = |error| Error::Copies(copies.into(), error);
        let began = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let task = shelf(folder, copies).join(format!("{began:020}-{}", std::process::id()));
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&task).map_err(failed)?;
        let running = File::create(task.join(LOCK)).map_err(failed)?;
        // Some file systems have no locks.
        let _ = running.try_lock();

        let (folder, copies) = (folder.clone(), copies.canonicalize().map_err(failed)?);
        let mut checkpoint = Self { folder, copies, task, before: State::new(), _running: running };
        let before = checkpoint.scan(known).and_then(|before| {
            checkpoint.save(before.clone(), None).map_err(failed)?;
            Ok(before)
        });
        checkpoint.before = before.inspect_err(|_| drop(fs::remove_dir_all(&checkpoint.task)))?;
        Ok(checkpoint)
    }

    /// Compares the folder with the checkpoint, and keeps only the copies that an undo needs.
    pub fn finish(self) -> Result<Changes> {
        let (mut before, mut after) = (self.before.clone(), self.scan(&self.before)?);
        before.retain(|name, entry| after.get(name) != Some(entry));
        after.retain(|name, entry| self.before.get(name) != Some(entry));

        let changes = Changes::between(&before, &after, &self.task);
        let kept = if changes.paths.is_empty() { self.discard() } else { self.keep(before, after) };
        kept.map_err(|error| Error::Copies(self.copies.clone(), error))?;
        Ok(changes)
    }

    fn scan(&self, known: &State) -> Result<State> {
        let walk = self.folder.walk("")?;
        let mut state: State =
            walk.misnamed.iter().map(|(name, it)| (name.clone(), stamp(it))).collect();
        let mut found: BTreeMap<_, _> = walk.found.into_iter().collect();
        for name in known.keys() {
            if !found.contains_key(name)
                && let Ok(metadata) = self.folder.0.disk.metadata(name)
            {
                found.insert(name.clone(), metadata);
            }
        }
        // The copies may themselves be in the folder.
        let is_ours = |name: &str| self.folder.root().join(name).starts_with(&self.copies);
        let mut found: Vec<_> = found.into_iter().filter(|(name, _)| !is_ours(name)).collect();
        // If there is not room for all, source files matter most, and they are small.
        found.sort_by_key(|(_, metadata)| metadata.len());
        let mut room = MAX_TOTAL_BYTES;
        for (name, metadata) in found {
            let entry = match self.before.get(&name) {
                Some(before) if *before == stamp(&metadata) => None,
                _ => self.copy(&name, &metadata, &mut room)?,
            };
            state.insert(name, entry.unwrap_or_else(|| stamp(&metadata)));
        }
        Ok(state)
    }

    fn copy(&self, name: &str, metadata: &Metadata, room: &mut u64) -> Result<Option<Entry>> {
        let disk = &self.folder.0.disk;
        if metadata.is_dir() {
            return Ok(Some(Entry::Folder));
        }
        if metadata.is_symlink() {
            let (parent, last) = split(name);
            let target = disk.folder(parent).and_then(|dir| dir.read_link_contents(last)).ok();
            return Ok(target.and_then(|it| Some(Entry::Link { target: it.to_str()?.into() })));
        }
        let may_copy = metadata.is_file() && !has_secret_name(name);
        let read = may_copy.then(|| disk.read(name, MAX_COPY_BYTES).ok()).flatten();
        let Some((bytes, _)) = read.filter(|(bytes, _)| !has_key(bytes)) else {
            return Ok(None);
        };
        let copy = fingerprint(&bytes);
        if !self.task.join(&copy).exists() {
            let Some(left) = room.checked_sub(bytes.len() as u64) else { return Ok(None) };
            *room = left;
            let written = fs::write(self.task.join(&copy), bytes);
            written.map_err(|error| Error::Copies(self.copies.clone(), error))?;
        }
        Ok(Some(Entry::File { copy, mode: mode(metadata) }))
    }

    /// So a task that changed nothing does not hide the one before it from an undo.
    fn discard(&self) -> io::Result<()> {
        fs::remove_dir_all(&self.task)?;
        let _ = fs::remove_dir(shelf(&self.folder, &self.copies));
        Ok(())
    }

    fn keep(&self, before: State, after: State) -> io::Result<()> {
        let copies = before.values().filter_map(|entry| match entry {
            Entry::File { copy, .. } => Some(self.task.join(copy)),
            _ => None,
        });
        let needed: HashSet<_> =
            copies.chain([RECORD, LOCK].map(|it| self.task.join(it))).collect();
        self.save(before, Some(after))?;
        let files = self.task.read_dir()?.flatten().map(|entry| entry.path());
        files.filter(|file| !needed.contains(file)).try_for_each(fs::remove_file)?;
        tasks(&self.folder, &self.copies).iter().skip(TASKS_KEPT).try_for_each(fs::remove_dir_all)
    }

    fn save(&self, before: State, after: Option<State>) -> io::Result<()> {
        let draft = self.task.join("draft");
        fs::write(&draft, serde_json::to_vec(&Record { version: VERSION, before, after })?)?;
        fs::rename(draft, self.task.join(RECORD))
    }
}

/// Where the folder's tasks are kept, with the newest first.
pub fn tasks(folder: &Folder, copies: &Path) -> Vec<PathBuf> {
    let entries = shelf(folder, copies).read_dir().into_iter().flatten().flatten();
    let mut tasks: Vec<_> = entries.map(|entry| entry.path()).collect();
    tasks.sort_by(|a, b| b.cmp(a));
    tasks
}

fn shelf(folder: &Folder, copies: &Path) -> PathBuf {
    copies.join(&fingerprint(folder.root().as_os_str().as_encoded_bytes())[..16])
}

fn stamp(metadata: &Metadata) -> Entry {
    let modified = metadata.modified().ok().map(|time| time.into_std().duration_since(UNIX_EPOCH));
    Entry::NotCopied { bytes: metadata.len(), modified: modified.and_then(Result::ok) }
}

#[cfg(unix)]
fn mode(metadata: &Metadata) -> u32 {
    cap_std::fs::MetadataExt::mode(metadata) & 0o777
}

#[cfg(not(unix))]
fn mode(_: &Metadata) -> u32 {
    0
}
