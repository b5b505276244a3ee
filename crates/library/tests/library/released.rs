//! The stores that a release wrote, opened with today's code.

use std::{fs, path::Path};

use agent_library::{EmbeddingModel, Library, Location, Mode};
use agent_tools::Documents;
use mongodb::{
    Client,
    bson::{self, Bson, Document, doc},
};
use serde_json::Value;
use testkit::{Mongod, tempfile::tempdir};

use crate::mongo::at;

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/released/bccb15e");

fn released(name: &str) -> Vec<u8> {
    fs::read(Path::new(RELEASED).join(name)).unwrap()
}

pub fn copy_of_sqlite(folder: &Path) -> Location {
    let file = folder.join("store.sqlite");
    fs::write(&file, released("store.sqlite")).unwrap();
    Location::File(file)
}

/// Does what `mongorestore` would.
pub async fn restore(mongod: &Mongod, name: &str) -> Location {
    let database = Client::with_uri_str(mongod.uri("")).await.unwrap().database(name);
    for collection in ["agent_library", "full_docs", "chunked_docs"] {
        let dump = released(&format!("mongodb/{collection}.bson"));
        let (mut rest, mut documents) = (&dump[..], Vec::new());
        while !rest.is_empty() {
            documents.push(Document::from_reader(&mut rest).unwrap());
        }
        database.collection(collection).insert_many(documents).await.unwrap();

        let metadata = released(&format!("mongodb/{collection}.metadata.json"));
        let indexes = bson_of(&serde_json::from_slice::<Value>(&metadata).unwrap()["indexes"]);
        database.run_command(doc! {"createIndexes": collection, "indexes": indexes}).await.unwrap();
    }
    at(mongod, name)
}

/// The metadata is extended JSON, in which 1 is `{"$numberInt": "1"}`.
fn bson_of(json: &Value) -> Bson {
    match json {
        Value::Array(items) => items.iter().map(bson_of).collect(),
        Value::Object(fields) => match json["$numberInt"].as_str() {
            Some(number) => Bson::Int32(number.parse().unwrap()),
            None => Document::from_iter(fields.iter().map(|(k, v)| (k.clone(), bson_of(v)))).into(),
        },
        other => bson::serialize_to_bson(other).unwrap(),
    }
}

#[tokio::test]
async fn sqlite_opens_whole_and_is_not_altered() {
    let folder = tempdir().unwrap();
    is_whole(&copy_of_sqlite(folder.path()), "ch02-parking").await;
    assert!(fs::read(folder.path().join("store.sqlite")).unwrap() == released("store.sqlite"));
}

#[tokio::test]
#[ignore = "needs mongod"]
async fn mongodb_opens_whole() {
    let mongod = Mongod::start(&[]);
    is_whole(&restore(&mongod, "released").await, "ch02-parking").await;
}

/// `parking` is the one title that an upgrade changes.
pub async fn is_whole(location: &Location, parking: &str) {
    let library = Library::open(location, EmbeddingModel::local()).await.unwrap();
    let text = |name| String::from_utf8(released(&format!("handbook/{name}"))).unwrap();
    let pages = [
        ("Backup schedule", "/srv/handbook/backups.md", text("backups.md"), "nightly backup"),
        (parking, "/srv/handbook/ch02-parking.md", text("ch02-parking.md"), "visitors' cars"),
        ("keys", "/srv/handbook/keys.txt", text("keys.txt"), "Where are the café keys?"),
        (
            "Holidays",
            "https://example.com/holidays",
            "Staff have 25 days of holiday a year.".into(),
            "holiday",
        ),
        ("Expenses", "expenses", "Hand in receipts within two weeks.".into(), "receipts"),
    ];
    assert_eq!(library.titles().await.unwrap().len(), pages.len());
    for (title, source, body, query) in pages {
        let [page] = &library.pages_titled(title).await.unwrap()[..] else { panic!("{title}") };
        assert_eq!((&*page.source, &*page.body), (source, body.trim()));
        for mode in Mode::ALL {
            let best = &library.search(query, mode, 1).await.unwrap()[0];
            assert_eq!((&*best.title, &*best.body), (title, body.trim()), "{mode:?}");
        }
    }
}
