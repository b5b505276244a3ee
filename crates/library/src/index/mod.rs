//! Brings a store up to date with files: adds the pages that it lacks and drops those that are gone.

mod batch;
mod ledger;
mod report;
mod run;
mod upgrade;

use std::path::Path;

use crate::{Library, error::Result, load::json_pages};
pub use report::Report;
use run::Run;

impl Library {
    /// Indexes files and folders of Markdown, text, JSON, CSV, HTML, PDF, .docx and source code.
    ///
    /// A file that cannot be read is no error: it is in [`Report::failed`], and keeps its pages.
    ///
    /// ```
    /// # use agent_library::{EmbeddingModel, Library, Location};
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # let library = Library::create(&Location::Memory, EmbeddingModel::local()).await?;
    /// std::fs::write(folder.path().join("chains.md"), "# Chains\n\nWax outlasts oil.")?;
    /// assert_eq!(library.index(&[&folder]).await?.embedded, 1);
    /// assert_eq!(library.index(&[&folder]).await?.unchanged, 1);
    /// # Ok(()) }
    /// ```
    pub async fn index(&self, paths: &[impl AsRef<Path> + Sync]) -> Result<Report> {
        let mut run = Run::start(self).await?;
        for path in paths {
            run.path(path.as_ref()).await?;
        }
        run.finish().await
    }

    /// Indexes a JSON array or JSON Lines of pages, as if it were a file called `name`.
    pub async fn index_json(&self, name: &str, json: &str) -> Result<Report> {
        let mut run = Run::start(self).await?;
        run.pages(name, Box::new(json_pages(name.into(), json.as_bytes())), false).await?;
        run.finish().await
    }
}
