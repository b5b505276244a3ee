//! [`CallKey`]: the id by which an action can tell that it is being run again.

use std::{
    fmt,
    hash::{BuildHasher, RandomState},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

/// An idempotency key: it names one call, and is in that call's [`Context`](crate::Context).
///
/// No other call ever has the same key, and a call that is run again keeps its own. An action that
/// stores the key under a unique constraint therefore takes effect once.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CallKey(String);

impl CallKey {
    /// A key for a new call.
    pub fn random() -> Self {
        // The standard library seeds each `RandomState` from the operating system.
        let half = || RandomState::new().hash_one(SystemTime::now());
        Self(format!("{:016x}{:016x}", half(), half()))
    }
}

impl From<String> for CallKey {
    fn from(key: String) -> Self {
        Self(key)
    }
}

impl fmt::Display for CallKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
