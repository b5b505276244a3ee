//! [`Folder`]: checks every path that the model gives, before any file is touched.

use std::{
    collections::{HashMap, HashSet},
    fmt, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;

use crate::{
    Error, Result,
    disk::{Disk, hard_links},
    git::Git,
    names::{lineage, name_of, real_path},
    secret::{has_key, has_secret_name, is_in_git},
    seen::{Look, Seen},
    text::{plain, text_of},
};

pub const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_PATH_BYTES: usize = 1_024;

/// The folder that an agent works in. Open one for each conversation. Its clones share what the
/// model has seen and been allowed.
#[derive(Clone)]
pub struct Folder(pub(crate) Arc<Inner>);

pub struct Inner {
    root: PathBuf,
    pub disk: Disk,
    pub git: Git,
    /// These stay out of reach, whatever is done to git's rules afterwards.
    pub ignored_at_first: HashSet<String>,
    /// For each file with several names, how many of them the model may read.
    readable_links: HashMap<(u64, u64), u64>,
    /// The private files that a person has allowed.
    allowed: Mutex<HashSet<String>>,
    pub seen: Mutex<Seen>,
    /// Held for reading by each command that is running.
    pub commands: tokio::sync::RwLock<()>,
}

/// A path that the model may use, from the top of the folder, with no link or `..` in it.
#[derive(Debug, Clone, PartialEq)]
pub struct Checked(pub(crate) String);

/// What [`Folder::files`] found.
#[derive(Debug)]
pub struct Listing {
    /// The files, with the shallowest first.
    pub files: Vec<Checked>,
    /// What was skipped because its name is not UTF-8.
    pub misnamed: Vec<String>,
}

impl Folder {
    /// Opens the folder, and notes what git ignores in it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let folder = Self::unwalked(path)?;
        if !folder.0.git.ignored([""].into_iter())?.is_empty() {
            return Err(Error::IgnoredFolder(path.into()));
        }
        let walk = folder.walk("")?;
        let mut inner = Arc::into_inner(folder.0).expect("the folder has no clone yet");
        inner.ignored_at_first.extend(walk.ignored);
        let readable = walk.found.iter().filter(|(name, _)| !has_secret_name(name));
        for (file, _) in readable.filter_map(|(_, metadata)| hard_links(metadata)) {
            *inner.readable_links.entry(file).or_default() += 1;
        }
        Ok(Self(Arc::new(inner)))
    }

    /// Enough to read a few files, where walking the whole folder would cost too much.
    pub(crate) fn unwalked(path: &Path) -> Result<Self> {
        let no_folder = |_| Error::NoFolder(path.into());
        let root = path.canonicalize().map_err(no_folder)?;
        Ok(Self(Arc::new(Inner {
            disk: Disk::open(&root).map_err(no_folder)?,
            git: Git::new(&root),
            root,
            ignored_at_first: HashSet::new(),
            readable_links: HashMap::new(),
            allowed: Mutex::default(),
            seen: Mutex::default(),
            commands: tokio::sync::RwLock::default(),
        })))
    }

    /// Where the folder is.
    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// Where `path` really leads, if the model may go there. The file need not exist.
    pub fn check(&self, path: &str) -> Result<Checked> {
        let name = self.locate(path)?;
        if (has_secret_name(&name) || self.is_secret_link(path)) && !self.is_allowed(&name) {
            return Err(Error::Private(path.into(), "such files often hold secrets"));
        }
        Ok(Checked(name))
    }

    /// Where `path` really leads, if that is in the folder and git does not ignore it. Show this
    /// name to the person who is asked to [allow](Self::allow) a private file.
    pub fn locate(&self, path: &str) -> Result<String> {
        if path.len() > MAX_PATH_BYTES || path.contains(char::is_control) {
            return Err(Error::BadPath);
        }
        let real = real_path(&self.root().join(path));
        let name = real.and_then(|real| name_of(real.strip_prefix(self.root()).ok()?));
        let name = name.ok_or_else(|| Error::Outside(path.into()))?;
        if is_in_git(&name) {
            return Err(Error::InGit(path.into()));
        }
        let was_ignored = lineage(&name).any(|it| self.0.ignored_at_first.contains(it));
        if was_ignored || !self.0.git.ignored(lineage(&name))?.is_empty() {
            return Err(Error::Ignored(path.into()));
        }
        Ok(name)
    }

    /// Lets the model use one private file, named as [`Self::locate`] names it. Ask a person first.
    pub fn allow(&self, name: &str) {
        self.0.allowed.lock().insert(name.into());
    }

    /// The files at or under `path`, but for links and those that are ignored or private by name.
    pub fn files(&self, path: &str) -> Result<Listing> {
        let start = self.check(path)?;
        if !self.root().join(&start.0).is_dir() {
            self.0.disk.metadata(&start.0).map_err(|_| self.missing(&start.0))?;
            return Ok(Listing { files: vec![start], misnamed: Vec::new() });
        }
        let walk = self.walk(&start.0)?;
        let files = walk.found.into_iter().filter(|(name, metadata)| {
            metadata.is_file() && (!has_secret_name(name) || self.is_allowed(name))
        });
        Ok(Listing {
            files: files.map(|(name, _)| Checked(name)).collect(),
            misnamed: walk.misnamed.into_iter().map(|(name, _)| name).collect(),
        })
    }

    /// A file's text for the model, with no byte-order mark and with `\n` at each line's end. The
    /// model may now change the file.
    pub fn read(&self, path: &str) -> Result<String> {
        let Checked(name) = self.check(path)?;
        let bytes = self.bytes(&name)?.ok_or_else(|| self.missing(&name))?;
        let text = plain(text_of(&name, &bytes)?);
        self.0.seen.lock().mark(&name, &bytes, Look::Read);
        Ok(text)
    }

    /// Gives `show` a file's text, as [`Self::read`] would. If `show` returns that the model will
    /// see some of it, as in a search, the model may replace text in the file.
    pub fn skim(&self, Checked(name): &Checked, show: impl FnOnce(&str) -> bool) -> Result<()> {
        let bytes = self.bytes(name)?.ok_or_else(|| Error::Missing(name.into()))?;
        if show(&plain(text_of(name, &bytes)?)) {
            self.0.seen.lock().mark(name, &bytes, Look::Skimmed);
        }
        Ok(())
    }

    /// The bytes of a checked file, if it exists. Some files prove to be private only once open.
    pub(crate) fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let (bytes, metadata) = match self.0.disk.read(name, MAX_FILE_BYTES) {
            Ok(read) => read,
            Err(error) => match error.kind() {
                io::ErrorKind::NotFound => return Ok(None),
                io::ErrorKind::FileTooLarge => return Err(Error::TooLarge(name.into())),
                kind => return Err(Error::Disk(name.into(), kind)),
            },
        };
        let has_other_name = hard_links(&metadata)
            .is_some_and(|(file, names)| self.0.readable_links.get(&file) != Some(&names));
        if !self.is_allowed(name) {
            if has_other_name {
                let why = "it is a hard link to a file that you may not read";
                return Err(Error::Private(name.into(), why));
            }
            if has_key(&bytes) {
                return Err(Error::Private(name.into(), "it holds a key"));
            }
        }
        Ok(Some(bytes))
    }

    /// A path in a skill or in a compiler's message may start from another folder.
    pub(crate) fn missing(&self, name: &str) -> Error {
        let (files, end) = (self.files(".").map(|it| it.files), format!("/{name}"));
        match files.into_iter().flatten().find(|file| file.0.ends_with(&end)) {
            Some(Checked(other)) => Error::Elsewhere(name.into(), other),
            None => Error::Missing(name.into()),
        }
    }

    fn is_allowed(&self, name: &str) -> bool {
        self.0.allowed.lock().contains(name)
    }

    fn is_secret_link(&self, path: &str) -> bool {
        has_secret_name(path) && self.root().join(path).is_symlink()
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
