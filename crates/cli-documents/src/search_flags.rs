//! [`SearchFlags`]: a store, and how the agent's tool searches it.

use agent_cli::{ServiceFlags, ToolFlags};
use agent_library::{Library, Mode};
use anyhow::Result;

use crate::StoreFlags;

/// The flags of a program whose agent searches documents.
#[derive(clap::Args)]
#[command(next_help_heading = "Documents")]
pub struct SearchFlags {
    #[command(flatten)]
    store: StoreFlags,
    /// How the search tool searches: vector, keyword or hybrid
    #[arg(long, default_value = "hybrid")]
    mode: Mode,
}

impl SearchFlags {
    /// Whether `--store` was given.
    pub fn given(&self) -> bool {
        self.store.given()
    }

    /// [`StoreFlags::open`], in the `--mode`.
    pub async fn open(&self, flags: &ServiceFlags) -> Result<Library> {
        Ok(self.store.open(flags).await?.with_mode(self.mode))
    }

    /// [`StoreFlags::open_for`], in the `--mode`.
    pub async fn open_for(&self, tools: &ToolFlags, flags: &ServiceFlags) -> Result<Library> {
        Ok(self.store.open_for(tools, flags).await?.with_mode(self.mode))
    }

    /// [`StoreFlags::open_samples`], in the `--mode`.
    pub async fn open_samples(&self, flags: &ServiceFlags) -> Result<Library> {
        Ok(self.store.open_samples(flags).await?.with_mode(self.mode))
    }
}
