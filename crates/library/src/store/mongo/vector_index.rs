//! Creates the vector index, waits for it, and says what is wrong with it.

use std::time::{Duration, Instant};

use futures::TryStreamExt;
use mongodb::{
    SearchIndexModel, SearchIndexType,
    bson::{Document, doc},
};

use super::{
    Mongo,
    errors::{NO_MONGOT, has_code},
    read::{self, TAGS},
};
use crate::{Error, Event, error::Result, event::Observer};

const NAME: &str = "vector_index";
const LONGEST_BUILD: Duration = Duration::from_secs(300);

impl Mongo {
    pub(super) async fn build_vector_index(
        &self,
        dimensions: usize,
        observer: &Observer,
    ) -> Result<()> {
        match self.create_vector_index(dimensions).await {
            Err(error) if has_code(&error, &NO_MONGOT) => {
                self.note_no_mongot(observer);
                return Ok(());
            }
            created => created?,
        }

        // Creation returns before the build ends, and until then a search would find nothing.
        let (started, mut has_said) = (Instant::now(), false);
        loop {
            match self.check_vector_index(dimensions).await {
                Err(Error::VectorIndexBuilding(_) | Error::NoVectorIndex(_))
                    if started.elapsed() < LONGEST_BUILD => {}
                outcome => return outcome,
            }
            if !std::mem::replace(&mut has_said, true) {
                observer(Event::Notice("Waiting for MongoDB to build vector_index."));
            }
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }

    async fn create_vector_index(&self, dimensions: usize) -> mongodb::error::Result<()> {
        if !self.search_indexes().await?.iter().any(|index| name(index) == NAME) {
            let vectors = doc! {
                "type": "vector",
                "path": "embedding",
                "numDimensions": dimensions as i32,
                "similarity": "cosine",
            };
            let definition = doc! {"fields": [vectors, {"type": "filter", "path": TAGS}]};
            let index = SearchIndexModel::builder()
                .name(NAME.to_owned())
                .index_type(SearchIndexType::VectorSearch)
                .definition(definition);
            self.passages.create_search_index(index.build()).await?;
        }
        Ok(())
    }

    /// Succeeds if the index can answer a query of these `dimensions`.
    pub(super) async fn check_vector_index(&self, dimensions: usize) -> Result<()> {
        let indexes = self.search_indexes().await?;
        let Some(index) = indexes.iter().find(|index| name(index) == NAME) else {
            let names: Vec<_> = indexes.iter().map(name).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(Error::NoVectorIndex(names));
        };
        if let Some(indexed) = indexed_dimensions(index).filter(|&indexed| indexed != dimensions) {
            return Err(Error::BadVectorIndex(format!(
                "is for {indexed} dimensions, and the vectors have {dimensions}"
            )));
        }
        match index.get_str("status").unwrap_or("unknown") {
            _ if index.get_bool("queryable").unwrap_or(false) => Ok(()),
            "FAILED" => Err(Error::BadVectorIndex("failed to build".into())),
            status => Err(Error::VectorIndexBuilding(status.into())),
        }
    }

    /// Whether the vector index lacks the filter field for tags.
    pub(super) async fn vector_index_lacks_tags(&self) -> Result<bool> {
        let indexes = self.search_indexes().await?;
        Ok(indexes.iter().any(|index| name(index) == NAME && field(index, TAGS).is_none()))
    }

    async fn search_indexes(&self) -> mongodb::error::Result<Vec<Document>> {
        self.passages.list_search_indexes().await?.try_collect().await
    }
}

fn name(index: &Document) -> &str {
    index.get_str("name").unwrap_or_default()
}

fn indexed_dimensions(index: &Document) -> Option<usize> {
    Some(read::number(field(index, "embedding")?.get("numDimensions")?)? as usize)
}

fn field<'a>(index: &'a Document, path: &str) -> Option<&'a Document> {
    let fields = index.get_document("latestDefinition").ok()?.get_array("fields").ok()?;
    let mut fields = fields.iter().filter_map(|field| field.as_document());
    fields.find(|field| field.get_str("path").is_ok_and(|found| found == path))
}
