//! The memory's file: `{"version": 1, "facts": {"topic": "fact"}}`.

use std::{collections::BTreeMap, path::Path};

use agent_tools::LockedFile;
use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const VERSION: u64 = 1;
const MAX_BYTES: u64 = 1 << 20;

/// One fact for each topic.
pub type Facts = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u64,
    facts: Facts,
}

/// A file that is missing or empty holds no facts.
pub fn read(path: &Path) -> Result<Facts> {
    let name = path.display();
    if !path.exists() {
        let folder = std::path::absolute(path)?.with_file_name("");
        ensure!(folder.is_dir(), "the folder of {name} does not exist. Make it first.");
        return Ok(Facts::new());
    }
    let text = agent_tools::read_text(path, MAX_BYTES)?;
    if text.trim().is_empty() {
        return Ok(Facts::new());
    }
    let not_ours =
        |cause| anyhow!("{name} is not a memory file ({cause}). Fix it, or use another.");
    // The version comes first, since a later format may not parse as this one.
    match serde_json::from_str::<Value>(&text).map_err(not_ours)?["version"].as_u64() {
        Some(version) if version != VERSION => bail!(
            "{name} has format version {version}, and this release reads version {VERSION}. \
             Update the program, or use another file."
        ),
        _ => Ok(serde_json::from_str::<Stored>(&text).map_err(not_ours)?.facts),
    }
}

/// Edits what the file holds now, under a lock, so that two chats keep each other's facts.
pub fn change(path: &Path, edit: impl FnOnce(&mut Facts) -> Result<()>) -> Result<Facts> {
    let failed = |cause| anyhow!("cannot write {} ({cause}). Nothing changed.", path.display());
    let file = LockedFile::lock(path).map_err(failed)?;
    let mut stored = Stored { version: VERSION, facts: read(path)? };
    edit(&mut stored.facts)?;
    file.replace(&(serde_json::to_string_pretty(&stored)? + "\n")).map_err(failed)?;
    Ok(stored.facts)
}
