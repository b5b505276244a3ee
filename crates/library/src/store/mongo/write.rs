//! Adds and removes pages without transactions, which a standalone server lacks.
//!
//! A page is marked as not whole while its passages come or go. If the run is killed then, the next
//! one sees the mark and finishes the job.

use mongodb::{
    Collection,
    bson::{Document, doc},
    error::ErrorKind,
};

use super::collections::Mongo;
use crate::{error::Result, store::NewPage};

const DUPLICATE_KEY: i32 = 11000;

impl Mongo {
    pub(super) async fn add_pages(&self, add: &[NewPage]) -> Result<()> {
        if add.is_empty() {
            return Ok(());
        }
        let (mut pages, mut passages) = (Vec::new(), Vec::new());
        for new @ NewPage { id, file, page, .. } in add {
            pages.push(doc! {
                "_id": id,
                "title": &page.title,
                "url": &page.source,
                "body": &page.body,
                "indexed": {"page": id, "file": file, "whole": false},
            });
            for (number, (passage, vector)) in new.passages.iter().zip(&new.vectors).enumerate() {
                passages.push(doc! {
                    "_id": format!("{id}-{number}"),
                    "title": &page.title,
                    "url": &page.source,
                    "body": passage,
                    "embedding": vector,
                    "indexed": {"page": id, "words": new.hidden_words(passage)},
                });
            }
        }
        insert_missing(&self.pages, pages).await?;
        insert_missing(&self.passages, passages).await?;
        let ids: Vec<_> = add.iter().map(|page| page.id.clone()).collect();
        self.mark_whole(&ids, true).await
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

/// An `_id` is a hash of the page, so a duplicate is the same document, from another run.
async fn insert_missing(collection: &Collection<Document>, documents: Vec<Document>) -> Result<()> {
    let Err(error) = collection.insert_many(documents).ordered(false).await else { return Ok(()) };
    match &*error.kind {
        ErrorKind::InsertMany(failure) if failure.write_concern_error.is_none() => {
            let mut refusals = failure.write_errors.iter().flatten();
            match refusals.find(|refusal| {
                refusal.code != DUPLICATE_KEY || !refusal.message.contains("index: _id_ ")
            }) {
                Some(refusal) => Err(crate::Error::Mongo(refusal.message.clone())),
                None => Ok(()),
            }
        }
        _ => Err(error.into()),
    }
}
