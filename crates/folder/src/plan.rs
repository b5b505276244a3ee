//! [`Plan`]: works out a change, and touches nothing.

use std::path::Path;

use crate::{
    Change, Error, Folder, Result,
    change::{Replacement, Step},
    diff::diff,
    nearest::nearest,
    secret::{has_key, has_secret_name},
    seen::{Look, fingerprint},
    text::{plain, splice, text_of},
};

/// The folder as it will be once some changes have been made. [`Folder::after`] gives one.
pub struct Plan<'a> {
    folder: &'a Folder,
    earlier: Vec<Change>,
}

impl Folder {
    /// Works out a change on top of `earlier` ones, which have yet to be made.
    pub fn after(&self, earlier: impl IntoIterator<Item = Change>) -> Plan<'_> {
        Plan { folder: self, earlier: earlier.into_iter().collect() }
    }
}

impl Plan<'_> {
    /// The text that a file will have. The model must have read the file.
    pub fn text(&self, path: &str) -> Result<String> {
        let name = self.folder.check(path)?.0;
        Ok(plain(text_of(&name, &self.existing(&name, Some(Look::Read))?)?))
    }

    /// Replaces `old`, which has to be in the file exactly once unless `all` is set.
    pub fn replace(&self, path: &str, old: &str, new: &str, all: bool) -> Result<Change> {
        let name = self.folder.writable(path)?;
        let before = self.existing(&name, Some(Look::Skimmed))?;
        let (text, old) = (plain(text_of(&name, &before)?), old.replace("\r\n", "\n"));
        if old.is_empty() {
            return Err(Error::NothingToReplace);
        }
        let count = text.matches(&old).count();
        if count == 0 {
            return Err(Error::NotFound(name, nearest(&text, &old)));
        }
        // A count would miss two matches that overlap.
        if !all && text.find(&old) != text.rfind(&old) {
            return Err(Error::Ambiguous(name, lines_with(&text, &old)));
        }
        let replacement = Replacement { old, new: new.replace("\r\n", "\n"), count };
        let after = replacement.made_in(&name, &before)?;
        change(name, Step::Replace(replacement), Some(&before), Some(&after))
    }

    /// Creates a file, or replaces all the text of one that the model has read.
    pub fn write(&self, path: &str, text: &str) -> Result<Change> {
        let name = self.folder.writable(path)?;
        if self.folder.root().join(&name).is_dir() {
            return Err(Error::Exists(format!("the folder {path}")));
        }
        let before = self.bytes(&name, &self.earlier, Some(Look::Read))?;
        let text = match &before {
            Some(bytes) => {
                ensure_it_has_a_copy(&name, bytes)?;
                let exact = text_of(&name, bytes)?;
                let whole = 0..plain(exact).len();
                splice(exact, &[whole], &text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
            }
            None if self.wants_crlf(&name, text) => {
                text.replace("\r\n", "\n").replace('\n', "\r\n")
            }
            None => text.into(),
        };
        let step = Step::Write { text: text.clone(), before: before.as_deref().map(fingerprint) };
        change(name, step, before.as_deref(), Some(text.as_bytes()))
    }

    /// Moves a file to where there is none.
    pub fn rename(&self, from: &str, to: &str) -> Result<Change> {
        let (file, to) = (self.plain_file(from)?, self.folder.writable(to)?);
        ensure_it_has_a_copy(&file, &self.existing(&file, None)?)?;
        if self.folder.root().join(&to).is_dir() || self.bytes(&to, &self.earlier, None)?.is_some()
        {
            return Err(Error::Exists(to));
        }
        Ok(Change { diff: format!("Move {file} to {to}\n"), file, step: Step::Move { to } })
    }

    /// Deletes a file.
    pub fn delete(&self, path: &str) -> Result<Change> {
        let name = self.plain_file(path)?;
        let before = self.existing(&name, None)?;
        ensure_it_has_a_copy(&name, &before)?;
        change(name, Step::Delete { before: fingerprint(&before) }, Some(&before), None)
    }

    /// Moving or deleting a link must not move or delete the file that it leads to.
    fn plain_file(&self, path: &str) -> Result<String> {
        let (name, given) = (self.folder.writable(path)?, self.folder.root().join(path));
        if given.is_symlink() || given.is_dir() {
            Err(Error::NotAFile(path.into()))
        } else {
            Ok(name)
        }
    }

    fn existing(&self, name: &str, needed: Option<Look>) -> Result<Vec<u8>> {
        self.bytes(name, &self.earlier, needed)?.ok_or_else(|| self.folder.missing(name))
    }

    /// What a file will hold after `changes`. What comes from the disk must be known as `needed`.
    fn bytes(
        &self,
        name: &str,
        changes: &[Change],
        needed: Option<Look>,
    ) -> Result<Option<Vec<u8>>> {
        let Some((last, rest)) = changes.split_last() else {
            let bytes = self.folder.bytes(name)?;
            if let (Some(bytes), Some(needed)) = (&bytes, needed) {
                self.folder.0.seen.lock().require(name, bytes, needed)?;
            }
            return Ok(bytes);
        };
        match &last.step {
            Step::Move { to } if to == name => self.bytes(&last.file, rest, needed),
            _ if last.file != name => self.bytes(name, rest, needed),
            Step::Write { text, .. } => Ok(Some(text.clone().into())),
            Step::Move { .. } | Step::Delete { .. } => Ok(None),
            Step::Replace(replacement) => {
                self.bytes(name, rest, needed)?.map(|it| replacement.made_in(name, &it)).transpose()
            }
        }
    }

    /// A new file ends its lines as most of the nearest files do, of its own type if there are any.
    fn wants_crlf(&self, name: &str, text: &str) -> bool {
        let mut files = self.folder.files(".").map(|it| it.files).unwrap_or_default();
        let is_alike = |other: &str| Path::new(other).extension() == Path::new(name).extension();
        if files.iter().any(|file| is_alike(&file.0)) {
            files.retain(|file| is_alike(&file.0));
        }
        let shared =
            |other: &str| name.split('/').zip(other.split('/')).take_while(|(a, b)| a == b).count();
        let most_shared = files.iter().map(|file| shared(&file.0)).max();
        files.retain(|file| Some(shared(&file.0)) == most_shared);
        let votes = files.iter().take(20).filter_map(|file| {
            let bytes = self.folder.bytes(&file.0).ok()??;
            let (first_line, _) = text_of(name, &bytes).ok()?.split_once('\n')?;
            Some(if first_line.ends_with('\r') { 1 } else { -1 })
        });
        // A script does not start if its first line ends in `\r`.
        !text.starts_with("#!/") && votes.sum::<i32>() > 0
    }
}

fn change(file: String, step: Step, before: Option<&[u8]>, after: Option<&[u8]>) -> Result<Change> {
    if before == after {
        return Err(Error::Same(file));
    }
    Ok(Change { diff: diff(&file, before, after), file, step })
}

/// A checkpoint copies no secret, so an undo could not bring back a private file that is gone.
fn ensure_it_has_a_copy(name: &str, bytes: &[u8]) -> Result<()> {
    if has_secret_name(name) || has_key(bytes) { Err(Error::NoCopy(name.into())) } else { Ok(()) }
}

/// The first few lines on which `part` starts.
fn lines_with(text: &str, part: &str) -> String {
    let starts = text.match_indices(part).take(10);
    let lines = starts.map(|(at, _)| (text[..at].matches('\n').count() + 1).to_string());
    lines.collect::<Vec<_>>().join(", ")
}
