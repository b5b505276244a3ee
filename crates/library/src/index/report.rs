//! [`Report`]: what a run of indexing did.

use std::fmt;

/// What a run of indexing did.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Pages that were new or changed, and so were embedded.
    pub embedded: usize,
    /// Pages that the store already had.
    pub unchanged: usize,
    /// Stored pages that their files no longer hold, the old text of changed pages included.
    pub removed: usize,
    /// Pages that the store already had, whose tags were changed.
    pub retagged: usize,
    /// Pages from a version 1 store that were given today's titles and passages. Those whose
    /// files were indexed too are counted again above.
    pub upgraded: usize,
    /// What was skipped on purpose, such as an image, each with the reason.
    pub skipped: Vec<String>,
    /// What could not be read, each with the cause. The rest was indexed.
    pub failed: Vec<String>,
    /// Files and folders elsewhere that are gone, and whose pages are still in the store. Their
    /// drive may only be unplugged, so it takes [`forget`](crate::Library::forget) to remove them.
    pub vanished: Vec<String>,
}

/// The counts, on one line.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { embedded, unchanged, removed, .. } = self;
        let (skipped, failed) = (self.skipped.len(), self.failed.len());
        write!(
            f,
            "Pages: {embedded} embedded, {unchanged} unchanged, {removed} removed. Skipped: \
             {skipped}. Failed: {failed}."
        )?;
        if self.retagged > 0 {
            write!(f, " Retagged: {}.", self.retagged)?;
        }
        if self.upgraded > 0 {
            write!(f, " Upgraded: {}.", self.upgraded)?;
        }
        Ok(())
    }
}
