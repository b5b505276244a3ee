//! What the two file formats share: JSON, with a version.

use serde::{Deserialize, de::DeserializeOwned};

pub(crate) const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

/// The version is read first, since a later format may not parse as this one.
pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    let Versioned { version } = serde_json::from_str(json).map_err(|error| error.to_string())?;
    if version != VERSION {
        return Err(format!("its version is {version}, and this release reads {VERSION}"));
    }
    serde_json::from_str(json).map_err(|error| error.to_string())
}
