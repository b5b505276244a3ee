//! What a store has to do, where one is, and the two kinds.

mod interface;
mod location;
#[cfg(feature = "mongodb")]
mod mongo;
mod scan;
mod sqlite;
mod sqlite_file;

pub(crate) use interface::{Changes, Label, NewPage, Stamp, Store, StoredPage};
pub use location::Location;
#[cfg(feature = "mongodb")]
pub use mongo::vector_search_pipeline;
pub(crate) use sqlite::select;
