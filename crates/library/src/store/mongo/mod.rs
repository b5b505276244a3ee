//! The MongoDB store: whole pages in `full_docs`, and passages with vectors in `chunked_docs`.
//!
//! The collections may hold other programs' documents too. Those are searched, and never changed:
//! every write names an `_id` or an `indexed.page` that only this crate makes.

mod errors;
mod plain_indexes;
mod read;
mod vector_index;
mod vector_search;
mod write;

use std::sync::OnceLock;

use agent_tools::{Filter, Passage};
use futures::TryStreamExt;
use mongodb::{
    Collection, Database,
    bson::{Document, doc},
    options::ReturnDocument,
};

use super::interface::{Changes, Embedded, FORMAT_VERSION, Stamp, Store, Visit};
use crate::{
    Error, Hit,
    error::Result,
    event::Observer,
    load::{Layout, Page},
};
use errors::{INDEX_NOT_FOUND, has_code};
use read::within;
pub use vector_search::vector_search_pipeline;

pub(super) struct Mongo {
    pages: Collection<Document>,
    passages: Collection<Document>,
    stamps: Collection<Document>,
    /// Set once the server has said that it has no vector search.
    lacks_mongot: OnceLock<()>,
}

impl Mongo {
    pub(super) fn new(database: Database) -> Self {
        Self {
            pages: database.collection("full_docs"),
            passages: database.collection("chunked_docs"),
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
        let passage =
            self.passages.find_one(doc! {"embedding": {"$type": ["array", "binData"]}}).await?;
        Ok(passage
            .map(|passage| Stamp { model: None, dimensions: read::embedding(&passage).len() }))
    }

    async fn stamp_once(&self, stamp: &Stamp) -> Result<Stamp> {
        let fields = doc! {"format": FORMAT_VERSION, "model": &stamp.model, "dimensions": stamp.dimensions as i32};
        let update =
            self.stamps.find_one_and_update(doc! {"_id": "stamp"}, doc! {"$setOnInsert": fields});
        let standing = update.upsert(true).return_document(ReturnDocument::After).await?;
        read_stamp(&standing.unwrap_or_default())
    }

    async fn migrate(&self) -> Result<()> {
        let old = doc! {"_id": "stamp", "format": {"$lt": FORMAT_VERSION}};
        self.stamps.update_one(old, doc! {"$set": {"format": FORMAT_VERSION}}).await?;
        Ok(())
    }

    async fn required_tags(&self) -> Result<Vec<String>> {
        let required =
            self.stamps.find_one(doc! {"_id": "required_tags"}).await?.unwrap_or_default();
        let keys = required.get_array("keys").into_iter().flatten();
        Ok(keys.filter_map(|key| Some(key.as_str()?.to_owned())).collect())
    }

    async fn set_required_tags(&self, keys: &[&str]) -> Result<()> {
        let set = self.stamps.replace_one(doc! {"_id": "required_tags"}, doc! {"keys": keys});
        set.upsert(true).await?;
        Ok(())
    }

    async fn inventory(&self, visit: &mut Visit<'_>) -> Result<()> {
        let ours = self.pages.find(doc! {"indexed.page": {"$exists": true}});
        let mut pages = ours.projection(doc! {"indexed": 1, "url": 1}).await?;
        while let Some(page) = pages.try_next().await? {
            read::stored_page(&page).map(&mut *visit).transpose()?;
        }
        Ok(())
    }

    async fn page(&self, id: &str) -> Result<Option<Embedded>> {
        let Some(page) = self.pages.find_one(doc! {"_id": id}).await? else { return Ok(None) };
        let Passage { title, source, body } = read::passage(&page);
        let found = self.passages.find(doc! {"indexed.page": id}).await?;
        let passages = found.map_ok(|it| (read::passage(&it).body, read::embedding(&it)));
        let page = Page { title, source, body, layout: Layout::Markdown };
        Ok(Some((page, passages.try_collect().await?)))
    }

    async fn update(&self, Changes { add, relabel, remove }: &Changes) -> Result<()> {
        self.add_pages(add).await?;
        self.relabel_pages(relabel).await?;
        self.remove_pages(remove).await
    }

    async fn finish(&self, observer: &Observer) -> Result<()> {
        let Some(stamp) = self.stamp().await? else { return Ok(()) };
        self.build_plain_indexes().await?;
        self.build_vector_index(stamp.dimensions, observer).await
    }

    async fn nearest(
        &self,
        vector: &[f32],
        limit: usize,
        filter: &Filter,
        observer: &Observer,
    ) -> Result<Vec<Hit>> {
        self.vector_search(vector, limit, filter, observer).await
    }

    async fn matching(&self, words: &[String], limit: usize, filter: &Filter) -> Result<Vec<Hit>> {
        let score = doc! {"$meta": "textScore"};
        let found =
            self.passages.find(within(filter, doc! {"$text": {"$search": words.join(" ")}}));
        let found = found
            .projection(doc! {"title": 1, "url": 1, "id": 1, "body": 1, "score": &score})
            .sort(doc! {"score": score, "_id": 1})
            .limit(limit as i64);
        let passages = match found.await {
            Err(error) if has_code(&error, &[INDEX_NOT_FOUND]) => return Err(Error::NoTextIndex),
            passages => passages?,
        };
        Ok(passages.map_ok(|it| read::hit(&it, read::score(&it))).try_collect().await?)
    }

    async fn pages_titled(&self, title: &str, filter: &Filter) -> Result<Vec<Passage>> {
        let pages = self
            .pages
            .find(within(filter, doc! {"title": title}))
            .projection(doc! {"title": 1, "url": 1, "id": 1, "body": 1})
            .await?;
        Ok(pages.map_ok(|page| read::passage(&page)).try_collect().await?)
    }

    async fn titles(&self, filter: &Filter) -> Result<Vec<String>> {
        // Not `distinct`, whose whole answer has to fit in one document.
        let pipeline =
            [doc! {"$match": within(filter, doc! {})}, doc! {"$group": {"_id": "$title"}}];
        let groups: Vec<Document> = self.pages.aggregate(pipeline).await?.try_collect().await?;
        Ok(groups.iter().filter_map(|group| Some(group.get_str("_id").ok()?.to_owned())).collect())
    }
}

fn read_stamp(stamp: &Document) -> Result<Stamp> {
    match stamp.get_i32("format").unwrap_or_default() {
        1..=FORMAT_VERSION => Ok(Stamp {
            model: stamp.get_str("model").ok().map(str::to_owned),
            dimensions: stamp.get_i32("dimensions").unwrap_or_default() as usize,
        }),
        other => Err(Error::FormatVersion(other)),
    }
}
