//! Finds all that is in the folder, without entering what git ignores.

use cap_std::fs::Metadata;

use crate::{Error, Folder, Result, secret::is_in_git};

const MAX_ENTRIES: usize = 200_000;

/// Each list has the shallowest names first.
#[derive(Default)]
pub struct Walk {
    /// The files, links and folders.
    pub found: Vec<(String, Metadata)>,
    /// Those whose names are not UTF-8, and so are only near to the real ones.
    pub misnamed: Vec<(String, Metadata)>,
    pub ignored: Vec<String>,
}

impl Folder {
    /// Goes down one level at a time, so that git is asked once for each level.
    pub(crate) fn walk(&self, start: &str) -> Result<Walk> {
        let (mut walk, mut folders) = (Walk::default(), vec![start.to_owned()]);
        while !folders.is_empty() {
            let mut level: Vec<_> = folders.drain(..).flat_map(|it| self.entries(&it)).collect();
            if walk.found.len() + level.len() > MAX_ENTRIES {
                return Err(Error::TooManyFiles(MAX_ENTRIES));
            }
            level.sort_by(|a, b| a.0.cmp(&b.0));
            let ignored = self.0.git.ignored(level.iter().map(|(name, ..)| &**name))?;
            for (name, metadata, is_utf8) in level {
                if ignored.contains(&name) || self.0.ignored_at_first.contains(&name) {
                    walk.ignored.push(name);
                } else if is_utf8 {
                    folders.extend(metadata.is_dir().then(|| name.clone()));
                    walk.found.push((name, metadata));
                } else {
                    walk.misnamed.push((name, metadata));
                }
            }
        }
        Ok(walk)
    }

    fn entries(&self, folder: &str) -> Vec<(String, Metadata, bool)> {
        let entries = self.0.disk.folder(folder).and_then(|dir| dir.entries());
        let entries = entries.into_iter().flatten().flatten().filter_map(|entry| {
            let last = entry.file_name();
            let name = format!("{folder}/{}", last.display()).trim_start_matches('/').to_owned();
            Some((name, entry.metadata().ok()?, last.to_str().is_some()))
        });
        entries.filter(|(name, ..)| !is_in_git(name)).collect()
    }
}
