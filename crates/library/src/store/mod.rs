//! What a store has to do, where one is, and the two kinds.

mod interface;
mod location;
mod mongo;
mod scan;
mod sqlite;

pub(crate) use interface::{NewPage, Stamp, Store, StoredPage};
pub use location::Location;
pub use mongo::{MongoAddress, vector_search_pipeline};
