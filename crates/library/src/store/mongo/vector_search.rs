//! `$vectorSearch`, and exact search for a server that does not have it.

use agent_tools::Filter;
use futures::TryStreamExt;
use mongodb::bson::{Bson, Document, doc};

use super::{
    Mongo,
    errors::{NO_MONGOT, has_code},
    read::{self, within},
};
use crate::{
    Error, Event, Hit,
    error::Result,
    event::Observer,
    hit::keep_best,
    vector::{dot, unit_length},
};

/// The aggregation pipeline that finds the `limit` passages nearest to `query_vector`.
///
/// ```
/// let [search, _project] = agent_library::vector_search_pipeline(vec![0.6, 0.8], 5);
/// assert!(search.to_string().contains(r#""numCandidates": 150"#));
/// ```
pub fn vector_search_pipeline(query_vector: impl Into<Bson>, limit: usize) -> [Document; 2] {
    let limit = limit.min(10_000) as i32;
    [
        doc! {"$vectorSearch": {
            "index": "vector_index",
            "path": "embedding",
            "queryVector": query_vector.into(),
            // The index is approximate: it looks at this many, and keeps the best `limit`.
            "numCandidates": (limit * 20).clamp(150, 10_000),
            "limit": limit,
        }},
        doc! {"$project": {
            "title": 1, "url": 1, "id": 1, "body": 1,
            "score": {"$meta": "vectorSearchScore"},
        }},
    ]
}

/// The same pipeline, for the passages that `filter` lets through.
fn filtered([mut search, project]: [Document; 2], filter: &Filter) -> Vec<Document> {
    let has_tags = within(filter, doc! {});
    match search.get_document_mut("$vectorSearch") {
        Ok(options) if !has_tags.is_empty() => options.insert("filter", &has_tags),
        _ => return vec![search, project],
    };
    // The index lags behind the documents, so their current tags are checked too.
    vec![search, doc! {"$match": has_tags}, project]
}

impl Mongo {
    pub(super) async fn vector_search(
        &self,
        vector: &[f32],
        limit: usize,
        filter: &Filter,
        observer: &Observer,
    ) -> Result<Vec<Hit>> {
        if self.lacks_mongot.get().is_some() {
            return self.exact_search(vector, limit, filter, observer).await;
        }
        let pipeline = filtered(vector_search_pipeline(vector, limit), filter);
        let everything = within(filter, doc! {});
        let passages =
            async { self.passages.aggregate(pipeline).await?.try_collect::<Vec<_>>().await };
        match passages.await {
            Ok(passages) if !passages.is_empty() => {
                // MongoDB's score is (1 + cosine) / 2.
                let hit = |passage| read::hit(passage, 2.0 * read::score(passage) - 1.0);
                Ok(passages.iter().map(hit).collect())
            }
            Ok(_) if self.passages.find_one(everything.clone()).await?.is_none() => Ok(Vec::new()),
            // A working index always has a nearest passage, so no rows means a fault in the index.
            Ok(_) => self.check_vector_index(vector.len()).await.and(Err(Error::VectorIndexEmpty)),
            Err(error) if has_code(&error, &NO_MONGOT) => {
                self.note_no_mongot(observer);
                self.exact_search(vector, limit, filter, observer).await
            }
            Err(_) if !everything.is_empty() && self.vector_index_lacks_tags().await? => {
                observer(Event::Notice(
                    "vector_index has no filter field indexed.tags, so this search is exact and \
                     slower. Add that field in Atlas, or drop the index and run `index`.",
                ));
                self.exact_search(vector, limit, filter, observer).await
            }
            Err(error) => self.check_vector_index(vector.len()).await.and(Err(error.into())),
        }
    }

    pub(super) fn note_no_mongot(&self, observer: &Observer) {
        if self.lacks_mongot.set(()).is_ok() {
            observer(Event::Notice(
                "This server has no $vectorSearch (no mongot), so vector search is exact: \
                 it reads every passage.",
            ));
        }
    }

    async fn exact_search(
        &self,
        vector: &[f32],
        limit: usize,
        filter: &Filter,
        observer: &Observer,
    ) -> Result<Vec<Hit>> {
        let fields = doc! {"title": 1, "url": 1, "id": 1, "body": 1, "embedding": 1};
        let mut passages = self.passages.find(within(filter, doc! {})).projection(fields).await?;
        let (mut hits, mut misfits) = (Vec::new(), 0);
        while let Some(passage) = passages.try_next().await? {
            let embedding = unit_length(read::embedding(&passage));
            let cosine = dot(&embedding, vector);
            if embedding.len() == vector.len() && cosine.is_finite() {
                hits.push(read::hit(&passage, cosine));
            } else {
                misfits += 1;
            }
            if hits.len() > 2 * limit {
                keep_best(&mut hits, limit);
            }
        }
        if misfits > 0 {
            let wanted = vector.len();
            observer(Event::Notice(&format!(
                "Documents in chunked_docs left out for lack of an embedding of {wanted} \
                 numbers: {misfits}."
            )));
        }
        keep_best(&mut hits, limit);
        Ok(hits)
    }
}
