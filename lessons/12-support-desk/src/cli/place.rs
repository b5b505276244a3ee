//! Where a conversation is kept: in a file of its own, or under a name in a database.

use std::path::PathBuf;

use agent_loop::{Folder, Run, Runs};
use agent_stores::{Mongo, Sqlite};
use anyhow::{Context, Result};

/// The store at a MongoDB address, or in a SQLite file.
pub async fn open_runs(database: &str) -> Result<Runs> {
    let runs = if database.contains("://") {
        Mongo::connect(database).await.map(Runs::new)
    } else {
        Sqlite::open(database).map(Runs::new)
    };
    runs.map_err(anyhow::Error::from_boxed)
}

pub struct Place {
    pub runs: Runs,
    pub name: String,
}

impl Place {
    /// From `--conversation` and `--runs`.
    pub async fn new(conversation: PathBuf, database: Option<&str>) -> Result<Self> {
        let Some(database) = database else {
            let path = std::path::absolute(conversation)?;
            let name = path.file_name().unwrap_or_default().to_string_lossy().into();
            return Ok(Self { runs: Runs::new(Folder::new(path.with_file_name(""))), name });
        };
        Ok(Self { runs: open_runs(database).await?, name: conversation.to_string_lossy().into() })
    }

    pub async fn load(&self) -> Result<Run> {
        self.runs.load(&self.name).await?.with_context(|| {
            format!("there is no {}. Name a saved conversation with --conversation.", self.name)
        })
    }
}
