//! [`SearchFlags`]: a store, and how the agent's tool searches it.

use agent_http::Http;
use agent_library::{Library, Mode};
use anyhow::Result;
use lesson::ToolFlags;

use crate::StoreFlags;

/// The flags of a lesson whose agent searches documents.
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
    pub async fn open(&self, http: &Http) -> Result<Library> {
        Ok(self.store.open(http).await?.with_mode(self.mode))
    }

    /// [`StoreFlags::open_for`], in the `--mode`.
    pub async fn open_for(&self, tools: &ToolFlags, http: &Http) -> Result<Library> {
        Ok(self.store.open_for(tools, http).await?.with_mode(self.mode))
    }

    /// [`StoreFlags::open_samples`], in the `--mode`.
    pub async fn open_samples(&self, http: &Http) -> Result<Library> {
        Ok(self.store.open_samples(http).await?.with_mode(self.mode))
    }
}
