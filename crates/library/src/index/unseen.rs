//! What becomes of the stored files that a run of indexing did not come across.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{
    name,
    run::{Origin, Run},
};
use crate::{
    Event,
    error::Result,
    load::{Format, place},
    store::Label,
};

/// Whether a folder has moved is decided from the first page of up to this many of its files.
const FILES_TO_COMPARE: usize = 100;

impl Run<'_> {
    pub(super) async fn settle_unseen(&mut self) -> Result<()> {
        // The missing files, grouped under their indexed folder if that is missing too.
        let mut gone: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
        let mut read_again = 0;
        for file in self.ledger.files()? {
            let path = Path::new(&file);
            if !path.is_absolute() || self.files_seen.contains(&file) {
                continue;
            }
            let is_withdrawn = path.ancestors().any(|above| self.withdrawn.contains(above));
            let is_deleted = is_gone(path) && self.roots.iter().any(|root| path.starts_with(root));
            if is_withdrawn || is_deleted {
                self.remove_unfound(&file)?;
                continue;
            }
            let Some((_, label)) = self.ledger.unfound(&file, 1)?.pop() else { continue };
            if is_gone(path) {
                let folder = indexed_folder(path, &label.source).filter(|folder| is_gone(folder));
                gone.entry(folder.unwrap_or(path).into()).or_default().push(file.clone());
            }
            read_again += usize::from(self.renew_if_outdated(&file).await?);
        }
        if read_again > 0 {
            (self.library.observer)(Event::Notice(&format!(
                "Other files that were read again, because their stored text may be wrong: \
                 {read_again}."
            )));
        }

        for (place, files) in gone {
            if self.has_moved(&files).await? {
                files.iter().try_for_each(|file| self.remove_unfound(file))?;
            } else {
                self.report.vanished.push(place.display().to_string());
            }
        }
        Ok(())
    }

    /// Reads a file again if an earlier reader stored it, and returns whether it did. Either way,
    /// a source that is an absolute path, as before format version 3, is shortened.
    async fn renew_if_outdated(&mut self, file: &str) -> Result<bool> {
        let (path, pages) = (Path::new(file), self.ledger.unfound(file, u32::MAX)?);
        let in_use = pages.iter().find_map(|(_, label)| name::used_by(&label.source, path));
        let name = in_use.unwrap_or_else(|| name::alone(path));
        if let Some(format) = Format::of(path)
            && pages.iter().any(|(id, _)| !id.ends_with(format.edition()))
            && path.is_file()
        {
            self.read(path, Origin { file, name, format, tags: None, may_be_data: false }).await?;
            return Ok(true);
        }
        for (id, old) in pages {
            let source = name::in_source(&old.source, file, &name);
            self.relabel(id, &old, Label { source, ..old.clone() }).await?;
        }
        Ok(false)
    }

    /// Whether this run has added at least half of these files under other names.
    async fn has_moved(&mut self, files: &[String]) -> Result<bool> {
        let (files, mut added) = (&files[..files.len().min(FILES_TO_COMPARE)], 0);
        for file in files.iter().filter(|_| self.report.embedded > 0) {
            if let Some((id, label)) = self.ledger.unfound(file, 1)?.pop()
                && let Some((page, _)) = self.library.store.page(&id).await?
            {
                added += usize::from(self.ledger.was_added(&page.fingerprint(&label.tags))?);
            }
        }
        Ok(2 * added >= files.len())
    }

    /// Removes the pages of a file, or of all that is in a folder. Neither has to exist.
    pub(super) fn forget(&mut self, path: &Path) -> Result<()> {
        // A link is stored under its own name if its folder was indexed, and else as its target.
        let link = path.parent().zip(path.file_name()).map(|(to, name)| resolved(to).join(name));
        let places = [Some(resolved(path)), link];
        let mut files = self.ledger.files()?;
        files.retain(|file| {
            let file = Path::new(file);
            file == path || places.iter().flatten().any(|place| file.starts_with(place))
        });
        if files.is_empty() {
            self.fail(path.display(), "the store has no pages from there. Check the path.");
        }
        files.iter().try_for_each(|file| self.remove_unfound(file))
    }
}

fn is_gone(path: &Path) -> bool {
    matches!(path.try_exists(), Ok(false))
}

/// The folder that was indexed: the file's path, without the ending that `source` gives.
fn indexed_folder<'a>(file: &'a Path, source: &str) -> Option<&'a Path> {
    let name = Path::new(place(source).0);
    let depth = if name.is_relative() && file.ends_with(name) { name.iter().count() } else { 1 };
    file.ancestors().nth(depth)
}

/// The canonical path, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let from = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors().find_map(from).unwrap_or(path.clone())
}
