//! The MongoDB store: whole pages in `full_docs`, and pieces with vectors in `chunked_docs`.
//!
//! The collections may hold other programs' documents too. Those are searched, and never changed:
//! every write names an `_id` or an `indexed.page` that only this crate makes.

mod address;
mod read;
mod vector_index;
mod vector_search;
mod write;

use std::sync::OnceLock;

use agent_tools::Passage;
use futures::TryStreamExt;
use mongodb::{
    Collection, Database, IndexModel,
    bson::{Document, doc},
    error::ErrorKind,
    options::{IndexOptions, ReturnDocument},
};

use super::{FORMAT_VERSION, NewPage, Stamp, Store, StoredPage};
use crate::{Error, Hit, error::Result, library::Observer};
pub use {address::MongoAddress, vector_search::vector_search_pipeline};

const UNAUTHORIZED: i32 = 13;
const INDEX_NOT_FOUND: i32 = 27;
const INDEX_EXISTS_IN_ANOTHER_FORM: [i32; 2] = [85, 86];

pub(super) struct Mongo {
    pages: Collection<Document>,
    pieces: Collection<Document>,
    stamps: Collection<Document>,
    /// Set once the server has said that it has no vector search.
    lacks_mongot: OnceLock<()>,
}

impl Mongo {
    pub(super) fn new(database: Database) -> Self {
        Self {
            pages: database.collection("full_docs"),
            pieces: database.collection("chunked_docs"),
            stamps: database.collection("agent_library"),
            lacks_mongot: OnceLock::new(),
        }
    }
}

#[async_trait::async_trait]
impl Store for Mongo {
    async fn stamp(&self) -> Result<Option<Stamp>> {
        if let Some(stamp) = self.stamps.find_one(doc! {"_id": "stamp"}).await? {
            return read_stamp(&stamp).map(Some);
        }
        // Another program's collection has no stamp, but its vectors show their dimensions.
        let piece =
            self.pieces.find_one(doc! {"embedding": {"$type": ["array", "binData"]}}).await?;
        Ok(piece.map(|piece| Stamp { model: None, dimensions: read::embedding(&piece).len() }))
    }

    async fn stamp_once(&self, stamp: &Stamp) -> Result<Stamp> {
        let fields = doc! {"format": FORMAT_VERSION, "model": &stamp.model, "dimensions": stamp.dimensions as i32};
        let update =
            self.stamps.find_one_and_update(doc! {"_id": "stamp"}, doc! {"$setOnInsert": fields});
        let standing = update.upsert(true).return_document(ReturnDocument::After).await?;
        read_stamp(&standing.unwrap_or_default())
    }

    async fn inventory(&self) -> Result<Vec<StoredPage>> {
        let ours = self.pages.find(doc! {"indexed.page": {"$exists": true}});
        let pages = ours.projection(doc! {"indexed": 1}).await?;
        Ok(pages.try_filter_map(async |page| Ok(read::stored_page(&page))).try_collect().await?)
    }

    async fn update(&self, add: &[NewPage], remove: &[String]) -> Result<()> {
        self.add_pages(add).await?;
        self.remove_pages(remove).await
    }

    async fn make_searchable(&self, observer: &Observer) -> Result<()> {
        let Some(stamp) = self.stamp().await? else { return Ok(()) };
        create_index(&self.pages, doc! {"title": 1}, None).await?;
        create_index(&self.pieces, doc! {"indexed.page": 1}, None).await?;
        // By default a document's `language` picks its stemmer, and "rust" would be an error.
        let text = IndexOptions::builder().language_override("indexed_language".to_owned()).build();
        create_index(&self.pieces, doc! {"title": "text", "body": "text"}, Some(text)).await?;
        self.build_vector_index(stamp.dimensions, observer).await
    }

    async fn nearest(&self, vector: &[f32], limit: usize, observer: &Observer) -> Result<Vec<Hit>> {
        self.vector_search(vector, limit, observer).await
    }

    async fn matching(&self, words: &[String], limit: usize) -> Result<Vec<Hit>> {
        let score = doc! {"$meta": "textScore"};
        let found = self.pieces.find(doc! {"$text": {"$search": words.join(" ")}});
        let found = found
            .projection(doc! {"title": 1, "url": 1, "id": 1, "body": 1, "score": &score})
            .sort(doc! {"score": score, "_id": 1})
            .limit(limit as i64);
        match found.await {
            Ok(pieces) => Ok(pieces
                .map_ok(|piece| read::hit(&piece, read::score(&piece)))
                .try_collect()
                .await?),
            Err(error) if code(&error) == Some(INDEX_NOT_FOUND) => Err(Error::NoTextIndex),
            Err(error) => Err(error.into()),
        }
    }

    async fn pages_titled(&self, title: &str) -> Result<Vec<Passage>> {
        let pages = self
            .pages
            .find(doc! {"title": title})
            .projection(doc! {"title": 1, "url": 1, "id": 1, "body": 1})
            .await?;
        Ok(pages.map_ok(|page| read::passage(&page)).try_collect().await?)
    }

    async fn titles(&self) -> Result<Vec<String>> {
        // Not `distinct`, whose whole answer has to fit in one document.
        let pipeline = [doc! {"$group": {"_id": "$title"}}];
        let groups: Vec<Document> = self.pages.aggregate(pipeline).await?.try_collect().await?;
        Ok(groups.iter().filter_map(|group| Some(group.get_str("_id").ok()?.to_owned())).collect())
    }
}

fn read_stamp(stamp: &Document) -> Result<Stamp> {
    match stamp.get_i32("format").unwrap_or_default() {
        FORMAT_VERSION => Ok(Stamp {
            model: stamp.get_str("model").ok().map(str::to_owned),
            dimensions: stamp.get_i32("dimensions").unwrap_or_default() as usize,
        }),
        other => Err(Error::FormatVersion(other)),
    }
}

/// Creates an index, unless the collection's owner has made one like it.
async fn create_index(
    collection: &Collection<Document>,
    keys: Document,
    options: Option<IndexOptions>,
) -> Result<()> {
    let index = IndexModel::builder().keys(keys).options(options).build();
    match collection.create_index(index).await {
        Err(error) if !has_code(&error, &INDEX_EXISTS_IN_ANOTHER_FORM) => Err(error.into()),
        _ => Ok(()),
    }
}

fn code(error: &mongodb::error::Error) -> Option<i32> {
    match &*error.kind {
        ErrorKind::Command(failure) => Some(failure.code),
        _ => None,
    }
}

fn has_code(error: &mongodb::error::Error, codes: &[i32]) -> bool {
    code(error).is_some_and(|code| codes.contains(&code))
}

/// Keeps the cause, without the labels and raw replies that the driver prints after it.
impl From<mongodb::error::Error> for Error {
    fn from(error: mongodb::error::Error) -> Self {
        match *error.kind {
            ErrorKind::Authentication { message, .. } => Self::Denied(message),
            ErrorKind::Command(failure) if failure.code == UNAUTHORIZED => {
                Self::Denied(agent_tools::cut(&failure.message, 100))
            }
            ErrorKind::Command(failure) => Self::Mongo(failure.message),
            ErrorKind::ServerSelection { .. } | ErrorKind::Io(_) => Self::Unreachable {
                server: "MongoDB".into(),
                cause: "the connection was lost".into(),
            },
            other => Self::Mongo(agent_tools::cut(&other.to_string(), 300)),
        }
    }
}
