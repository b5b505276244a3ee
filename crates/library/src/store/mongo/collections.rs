//! [`Mongo`]: the store's three collections.

use std::sync::OnceLock;

use mongodb::{Collection, Database, bson::Document};

pub(crate) struct Mongo {
    pub(super) pages: Collection<Document>,
    pub(super) passages: Collection<Document>,
    pub(super) stamps: Collection<Document>,
    /// Set once the server has said that it has no vector search.
    pub(super) lacks_mongot: OnceLock<()>,
}

impl Mongo {
    pub(crate) fn new(database: Database) -> Self {
        Self {
            pages: database.collection("full_docs"),
            passages: database.collection("chunked_docs"),
            stamps: database.collection("agent_library"),
            lacks_mongot: OnceLock::new(),
        }
    }
}
