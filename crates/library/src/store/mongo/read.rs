//! Reads documents, which may be another program's and so may lack any field.

use agent_tools::{Filter, Passage};
use mongodb::bson::{Bson, Document, doc};

use crate::{
    Hit,
    store::{Label, StoredPage},
    vector::floats,
};

pub(super) const TAGS: &str = "indexed.tags";
/// The first two bytes of a BSON vector of 32-bit floats.
const FLOAT32_VECTOR: [u8; 2] = [0x27, 0];

/// Adds to `query` that a document has each of the filter's tags.
pub(super) fn within(filter: &Filter, mut query: Document) -> Document {
    // Not `$all`, which `$vectorSearch` does not take.
    let each: Vec<_> = filter.tags().iter().map(|tag| doc! {TAGS: {"$eq": tag}}).collect();
    if !each.is_empty() {
        query.insert("$and", each);
    }
    query
}

pub(super) fn passage(document: &Document) -> Passage {
    let text = |field| match document.get(field)? {
        Bson::Null => None,
        Bson::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
        Bson::ObjectId(id) => Some(id.to_hex()),
        other => Some(other.to_string()),
    };
    Passage {
        title: text("title").unwrap_or("(no title)".into()),
        source: ["url", "id", "_id"].into_iter().find_map(text).unwrap_or_default(),
        body: text("body").unwrap_or("(This stored document has no `body` field to show.)".into()),
    }
}

pub(super) fn hit(document: &Document, score: f32) -> Hit {
    let Passage { title, source, body } = passage(document);
    Hit { title, source, score, body }
}

pub(super) fn score(document: &Document) -> f32 {
    document.get("score").and_then(number).unwrap_or_default()
}

/// The document's vector, which is empty if it has none.
pub(super) fn embedding(document: &Document) -> Vec<f32> {
    match document.get("embedding") {
        Some(Bson::Array(numbers)) => numbers.iter().filter_map(number).collect(),
        Some(Bson::Binary(packed)) => {
            floats(packed.bytes.strip_prefix(&FLOAT32_VECTOR).unwrap_or_default()).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn stored_page(document: &Document) -> Option<StoredPage> {
    let indexed = document.get_document("indexed").ok()?;
    let tags = indexed.get_array("tags").into_iter().flatten().filter_map(Bson::as_str);
    Some(StoredPage {
        label: Label {
            source: document.get_str("url").ok()?.to_owned(),
            tags: tags.map(str::to_owned).collect(),
        },
        id: indexed.get_str("page").ok()?.to_owned(),
        file: indexed.get_str("file").ok()?.to_owned(),
        is_whole: indexed.get_bool("whole").ok()?,
    })
}

pub(super) fn number(value: &Bson) -> Option<f32> {
    match *value {
        Bson::Double(number) => Some(number as f32),
        Bson::Int32(number) => Some(number as f32),
        Bson::Int64(number) => Some(number as f32),
        _ => None,
    }
}
