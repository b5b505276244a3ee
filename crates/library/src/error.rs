//! Why the library failed. Each message gives the cause, then the next step.

use std::path::PathBuf;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a store could not be opened, indexed or searched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is a part of its message")]
pub enum Error {
    /// The store is missing or empty.
    #[error("there are no pages in {0}. Check the location, or index some.")]
    NoPages(String),

    /// The MongoDB store is from a later release.
    #[error(
        "the store has format version {0}, and this release reads versions 1 to 4. \
         Update the course, or index into a new store."
    )]
    FormatVersion(i32),

    /// The store's vectors are another model's.
    #[error(
        "the store was made with {stored}, and this run uses {asked}. \
         Open it with that model, or use another store."
    )]
    OtherModel { stored: String, asked: String },

    /// The store's file cannot be opened or made, or holds something else.
    #[error("cannot use the store {}: {cause}", .path.display())]
    StoreFile { path: PathBuf, cause: agent_stores::SqliteError },

    /// SQLite failed.
    #[error("the store failed ({0}). Try again; if it is damaged, index into a new file.")]
    Sqlite(rusqlite::Error),

    /// MongoDB did not answer, refused the user, or failed.
    #[cfg(feature = "mongodb")]
    #[error(transparent)]
    Mongo(#[from] agent_stores::MongoError),

    /// The vector index is missing, or has another name.
    #[error(
        "chunked_docs has no search index named vector_index (it has: {0}). \
         Run `index` to create it, or create it in Atlas."
    )]
    NoVectorIndex(String),

    /// The cluster has no room for the vector index.
    #[error(
        "the pages are stored, but this cluster has no room for vector_index: a free one allows \
         three search indexes. Drop one in Atlas, and run again."
    )]
    TooManySearchIndexes,

    /// The vector index cannot be queried yet.
    #[error("vector_index is still building (status {0}). Try again in a minute.")]
    VectorIndexBuilding(String),

    /// The vector index failed to build, or is for other vectors.
    #[error("vector_index {0}. Drop it and run `index` again.")]
    BadVectorIndex(String),

    /// The vector index holds none of the passages.
    #[error(
        "vector_index is ready but returned nothing. \
         New pages take a moment to reach it; if this lasts, check that it covers `embedding`."
    )]
    VectorIndexEmpty,

    /// Keyword search has no index to use.
    #[error(
        "chunked_docs has no text index. Search by vector, let an `index` finish, or run in \
         mongosh: db.chunked_docs.createIndex({{title: \"text\", body: \"text\"}})"
    )]
    NoTextIndex,

    /// The search has no filter for a tag that the store [requires](crate::Library::require_tags).
    #[error(
        "this store is searched only within one value of the tag {0:?}, and this search names \
         none. The program must give it a filter."
    )]
    TagRequired(String),

    /// The text cannot be a tag's key.
    #[error("{0:?} is not a tag's key. Give only the part before the =, such as team.")]
    BadTagKey(String),

    /// The query is blank or too long.
    #[error("the query is blank or over {0} bytes. Ask a short question.")]
    BadQuery(usize),

    /// The local model cannot be downloaded, or its file has been changed.
    #[error(transparent)]
    Download(#[from] agent_hub::Error),

    /// Voyage needs a key.
    #[error("VOYAGE_API_KEY is not set. Put it in .env, or use the local embedding model.")]
    NoVoyageKey,

    /// The local model, or a langchain-rust one, failed to load or run.
    #[error("the embedding model failed: {0}")]
    Model(String),

    /// A request to Voyage failed.
    #[error(transparent)]
    Http(#[from] agent_http::Error),
}

// Not `#[from]`, which would make the cause a `source` too, and so print it twice.
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}
