//! Adds and removes pages without transactions, which a standalone server lacks.
//!
//! A page is marked as not whole while its passages come, go or change. If the run is killed then, the next
//! one sees the mark and finishes the job.

use agent_stores::MongoError;
use mongodb::{
    Collection,
    bson::{Document, doc},
    error::ErrorKind,
};

use super::{Mongo, read::TAGS};
use crate::{
    error::Result,
    store::{Label, NewPage},
};

const DUPLICATE_KEY: i32 = 11000;

impl Mongo {
    pub(super) async fn add_pages(&self, add: &[NewPage]) -> Result<()> {
        if add.is_empty() {
            return Ok(());
        }
        let (mut pages, mut passages) = (Vec::new(), Vec::new());
        for new @ NewPage { id, file, page, tags, .. } in add {
            let tags = Vec::from_iter(tags);
            pages.push(doc! {
                "_id": id,
                "title": &page.title,
                "url": &page.source,
                "body": &page.body,
                "indexed": {"page": id, "file": file, "tags": &tags, "whole": false},
            });
            for (number, (passage, vector)) in new.passages.iter().zip(&new.vectors).enumerate() {
                passages.push(doc! {
                    "_id": format!("{id}-{number}"),
                    "title": &page.title,
                    "url": &page.source,
                    "body": passage,
                    "embedding": vector,
                    "indexed": {"page": id, "tags": &tags, "words": new.hidden_words(passage)},
                });
            }
        }
        let were_all_new = insert_missing(&self.pages, pages).await?;
        insert_missing(&self.passages, passages).await?;
        // A page that a killed run left behind may have an old label.
        for NewPage { id, page, tags, .. } in add.iter().filter(|_| !were_all_new) {
            self.set_label(id, &Label { source: page.source.clone(), tags: tags.clone() }).await?;
        }
        let ids: Vec<_> = add.iter().map(|page| page.id.clone()).collect();
        self.mark_whole(&ids, true).await
    }

    pub(super) async fn relabel_pages(&self, labels: &[(String, Label)]) -> Result<()> {
        for labels in labels.chunks(100) {
            let ids: Vec<_> = labels.iter().map(|(id, _)| id.clone()).collect();
            self.mark_whole(&ids, false).await?;
            for (id, label) in labels {
                self.set_label(id, label).await?;
            }
            self.mark_whole(&ids, true).await?;
        }
        Ok(())
    }

    async fn set_label(&self, id: &str, Label { source, tags }: &Label) -> Result<()> {
        let set = doc! {"$set": {"url": source, TAGS: Vec::from_iter(tags)}};
        self.pages.update_one(our_pages(&[id.into()]), set.clone()).await?;
        self.passages.update_many(doc! {"indexed.page": id}, set).await?;
        Ok(())
    }

    pub(super) async fn remove_pages(&self, ids: &[String]) -> Result<()> {
        for ids in ids.chunks(1_000) {
            self.mark_whole(ids, false).await?;
            self.passages.delete_many(doc! {"indexed.page": {"$in": ids}}).await?;
            self.pages.delete_many(our_pages(ids)).await?;
        }
        Ok(())
    }

    async fn mark_whole(&self, ids: &[String], is_whole: bool) -> Result<()> {
        self.pages.update_many(our_pages(ids), doc! {"$set": {"indexed.whole": is_whole}}).await?;
        Ok(())
    }
}

fn our_pages(ids: &[String]) -> Document {
    doc! {"_id": {"$in": ids}, "indexed.page": {"$in": ids}}
}

/// Inserts the documents that are not there yet, and returns whether all were new. An `_id` is a
/// hash of the page, so a duplicate is the same document, from another run.
async fn insert_missing(
    collection: &Collection<Document>,
    documents: Vec<Document>,
) -> Result<bool> {
    let Err(error) = collection.insert_many(documents).ordered(false).await else {
        return Ok(true);
    };
    match &*error.kind {
        ErrorKind::InsertMany(failure) if failure.write_concern_error.is_none() => {
            let mut refusals = failure.write_errors.iter().flatten();
            match refusals.find(|refusal| {
                refusal.code != DUPLICATE_KEY || !refusal.message.contains("index: _id_ ")
            }) {
                Some(refusal) => Err(MongoError::Failed(refusal.message.clone()).into()),
                None => Ok(false),
            }
        }
        _ => Err(error.into()),
    }
}
