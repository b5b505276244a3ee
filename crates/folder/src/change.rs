//! [`Change`]: an edit that has been worked out, and can be shown, saved for later and made.

use std::{fmt, ops::Range};

use serde::{Deserialize, Serialize};

use crate::{
    Error, Folder, Result,
    seen::{Look, fingerprint},
    text::{plain, splice, text_of},
};

/// An edit that a [`Plan`](crate::Plan) has worked out. It prints as a diff.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Change {
    pub(crate) file: String,
    pub(crate) step: Step,
    pub(crate) diff: String,
}

/// `before` is the fingerprint of the bytes that the step destroys.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Replace(Replacement),
    Write { text: String, before: Option<String> },
    Move { to: String },
    Delete { before: String },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub count: usize,
}

impl Replacement {
    pub fn made_in(&self, name: &str, bytes: &[u8]) -> Result<Vec<u8>> {
        let exact = text_of(name, bytes)?;
        let span = |(at, _)| Range { start: at, end: at + self.old.len() };
        let spans: Vec<_> = plain(exact).match_indices(&self.old).map(span).collect();
        if spans.len() != self.count {
            return Err(Error::Stale(name.into()));
        }
        Ok(splice(exact, &spans, &self.new).into())
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diff.fmt(f)
    }
}

impl Folder {
    /// Makes a change, unless someone has changed the file since it was worked out. Returns a
    /// sentence for the model.
    pub fn apply(&self, Change { file, step, .. }: &Change) -> Result<String> {
        let (name, disk) = (&self.same_writable(file)?, &self.0.disk);
        match (step, self.bytes(name)?) {
            (Step::Replace(replacement), Some(bytes)) => {
                let look = self.0.seen.lock().require(name, &bytes, Look::Skimmed)?;
                self.save(name, &replacement.made_in(name, &bytes)?, look)?;
                Ok(match replacement.count {
                    1 => format!("Saved {name}."),
                    count => format!("Saved {name}, with {count} replacements."),
                })
            }
            (Step::Write { text, before }, now) if now.as_deref().map(fingerprint) == *before => {
                self.save(name, text.as_bytes(), Look::Read)?;
                Ok(format!("Saved {name}."))
            }
            (Step::Delete { before }, Some(bytes)) if fingerprint(&bytes) == *before => {
                disk.remove(name).map_err(Error::disk(name))?;
                Ok(format!("Deleted {name}."))
            }
            (Step::Move { to }, Some(bytes)) => {
                if disk.metadata(&self.same_writable(to)?).is_ok() {
                    return Err(Error::Exists(to.into()));
                }
                disk.rename(name, to).map_err(Error::disk(to))?;
                let mut seen = self.0.seen.lock();
                if let Ok(look) = seen.require(name, &bytes, Look::Skimmed) {
                    seen.mark(to, &bytes, look);
                }
                Ok(format!("Moved {name} to {to}."))
            }
            _ => Err(Error::Stale(name.into())),
        }
    }

    /// The real name of `path`, if the model may change what is there.
    pub(crate) fn writable(&self, path: &str) -> Result<String> {
        let name = self.check(path)?.0;
        if self.0.git.reads_rules_from(&name)? {
            return Err(Error::Rules(path.into()));
        }
        match self.0.disk.metadata(&name) {
            Ok(it) if it.is_file() && it.permissions().readonly() => Err(Error::ReadOnly(name)),
            _ => Ok(name),
        }
    }

    /// The name that a person was shown must not have become a link to another file.
    fn same_writable(&self, name: &str) -> Result<String> {
        Some(self.writable(name)?).filter(|it| it == name).ok_or_else(|| Error::Stale(name.into()))
    }

    fn save(&self, name: &str, bytes: &[u8], look: Look) -> Result<()> {
        self.0.disk.write(name, bytes).map_err(Error::disk(name))?;
        let mut seen = self.0.seen.lock();
        seen.mark(name, bytes, look);
        seen.worked_on.insert(name.into());
        Ok(())
    }
}
