//! Creates the indexes that every server has: on titles, on page ids, on tags and on words.

use futures::TryStreamExt;
use mongodb::{
    Collection, IndexModel,
    bson::{Document, doc},
    options::IndexOptions,
};

use super::{
    Mongo,
    errors::{INDEX_NOT_FOUND, has_code},
    read::TAGS,
};
use crate::error::Result;

const INDEX_EXISTS_IN_ANOTHER_FORM: [i32; 2] = [85, 86];
/// By default a document's `language` picks its stemmer, and "rust" would be an error.
const LANGUAGE_FIELD: &str = "indexed_language";
const VERSION_1_TEXT_INDEX: &str = "title_text_body_text";

impl Mongo {
    pub(super) async fn build_plain_indexes(&self) -> Result<()> {
        create_index(&self.pages, doc! {"title": 1}, None).await?;
        create_index(&self.passages, doc! {"indexed.page": 1}, None).await?;
        for collection in [&self.pages, &self.passages] {
            create_index(collection, doc! {TAGS: 1}, None).await?;
        }
        self.drop_version_1_text_index().await?;
        let keys = doc! {"title": "text", "body": "text", "indexed.words": "text"};
        let options = IndexOptions::builder().language_override(LANGUAGE_FIELD.to_owned());
        create_index(&self.passages, keys, Some(options.build())).await
    }

    /// That index lacks `indexed.words`, and a collection can have only one text index. A text
    /// index that the collection's owner made is left alone.
    async fn drop_version_1_text_index(&self) -> Result<()> {
        let indexes: Vec<_> = self.passages.list_indexes().await?.try_collect().await?;
        let is_ours = |index: IndexOptions| {
            index.name.as_deref() == Some(VERSION_1_TEXT_INDEX)
                && index.language_override.as_deref() == Some(LANGUAGE_FIELD)
        };
        if indexes.into_iter().filter_map(|index| index.options).any(is_ours)
            && let Err(error) = self.passages.drop_index(VERSION_1_TEXT_INDEX).await
            && !has_code(&error, &[INDEX_NOT_FOUND])
        {
            return Err(error.into());
        }
        Ok(())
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
