//! Brings a store up to date with files: adds the pages that it lacks and drops those that are gone.

mod batch;
mod ledger;
mod name;
mod report;
mod run;
mod unseen;
mod upgrade;

use std::path::Path;

use crate::{
    Library,
    error::Result,
    load::{Format, json_pages},
};
pub use report::Report;
use run::{Origin, Run};
use upgrade::upgrade;

impl Library {
    /// Indexes files and folders: Markdown, text, JSON, CSV and source code, and with the features
    /// `html` and `office`, web pages, PDF, Word, PowerPoint, Excel, OpenDocument and EPUB.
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
        upgrade(&mut run).await?;
        for path in paths {
            run.path(path.as_ref()).await?;
        }
        run.settle_unseen().await?;
        run.finish().await
    }

    /// Indexes a JSON array or JSON Lines of pages, as if it were a file called `name`. They take
    /// the place of any that were indexed under that name, whatever their tags.
    pub async fn index_json(&self, name: &str, json: &str) -> Result<Report> {
        let mut run = Run::start(self).await?;
        upgrade(&mut run).await?;
        let origin = Origin {
            file: name,
            name: name::alone(name.as_ref()),
            format: Format::Json,
            tags: self.tags.as_ref(),
            may_be_data: false,
        };
        run.pages(origin, Ok(Box::new(json_pages(name.into(), json.as_bytes())))).await?;
        run.finish().await
    }

    /// Removes the pages of these files and folders, which need not exist any more, or of a name
    /// that [`index_json`](Self::index_json) was given. No file is deleted.
    ///
    /// A path that the store has no pages from is in [`Report::failed`].
    pub async fn forget(&self, paths: &[impl AsRef<Path> + Sync]) -> Result<Report> {
        let mut run = Run::start(self).await?;
        paths.iter().try_for_each(|path| run.forget(path.as_ref()))?;
        run.finish().await
    }
}
