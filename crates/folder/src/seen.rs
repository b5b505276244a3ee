//! [`Seen`]: what each file held when the model last looked, so that no edit undoes someone's work.

use std::collections::{BTreeSet, HashMap};

use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// How well the model knows a file.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Look {
    /// Enough to replace text that it quotes.
    Skimmed,
    /// Enough to replace the whole file.
    Read,
}

#[derive(Default)]
pub struct Seen {
    files: HashMap<String, (String, Look)>,
    /// The files that the model has read or changed.
    pub worked_on: BTreeSet<String>,
}

impl Seen {
    pub fn mark(&mut self, name: &str, bytes: &[u8], look: Look) {
        if look == Look::Read {
            self.worked_on.insert(name.into());
        }
        if self.require(name, bytes, look).is_err() {
            self.files.insert(name.into(), (fingerprint(bytes), look));
        }
    }

    /// How well the model knows the file, which has to be at least as well as `needed`.
    pub fn require(&self, name: &str, bytes: &[u8], needed: Look) -> Result<Look> {
        match self.files.get(name) {
            Some((seen, _)) if *seen != fingerprint(bytes) => Err(Error::Stale(name.into())),
            Some(&(_, look)) if look >= needed => Ok(look),
            _ => Err(Error::Unread(name.into())),
        }
    }

    pub fn names(&self) -> Vec<String> {
        self.files.keys().cloned().collect()
    }
}

pub fn fingerprint(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
