//! [`SearchFlags`]: a store, and how the agent's tool searches it.

use agent_http::Http;
use agent_library::{Library, Mode};
use anyhow::Result;
use lesson::{ServiceFlags, ToolFlags};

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
    /// Searches as the run that is replayed did. The first release had only vector search,
    /// and a higher relevance floor.
    pub fn match_recording(&mut self, service: &ServiceFlags) -> Result<()> {
        if service.replays_first_release()? {
            self.mode = Mode::Vector;
            self.store.local_floor = Some(0.25);
        }
        Ok(())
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
