//! The stores that a release wrote, opened with today's code.

use std::{fs, path::Path};

use agent_library::{EmbeddingModel, Library, Location, Mode, Report};
use agent_tools::{Documents, Filter, Tag};
use mongodb::{
    Client,
    bson::{self, Bson, Document, doc},
};
use serde_json::Value;
use testkit::{Mongod, tempfile::tempdir};

use crate::{create, mongo::at, voyage};

/// They wrote versions 1, 2 and 3.
pub const FIRST: &str = "bccb15e";
const SECOND: &str = "e31072d";
const THIRD: &str = "f9b87d2";
const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/released");

fn released(release: &str, name: &str) -> Vec<u8> {
    fs::read(Path::new(RELEASED).join(release).join(name)).unwrap()
}

pub fn copy_of_sqlite(release: &str, folder: &Path) -> Location {
    let file = folder.join("store.sqlite");
    fs::write(&file, released(release, "store.sqlite")).unwrap();
    Location::File(file)
}

/// Does what `mongorestore` would.
pub async fn restore(release: &str, mongod: &Mongod, name: &str) -> Location {
    let database = Client::with_uri_str(mongod.uri("")).await.unwrap().database(name);
    for collection in ["agent_library", "full_docs", "chunked_docs"] {
        let dump = released(release, &format!("mongodb/{collection}.bson"));
        let (mut rest, mut documents) = (&dump[..], Vec::new());
        while !rest.is_empty() {
            documents.push(Document::from_reader(&mut rest).unwrap());
        }
        database.collection(collection).insert_many(documents).await.unwrap();

        let metadata = released(release, &format!("mongodb/{collection}.metadata.json"));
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
    for (release, parking) in [(FIRST, "ch02-parking"), (SECOND, "Parking")] {
        let folder = tempdir().unwrap();
        let location = copy_of_sqlite(release, folder.path());
        is_whole(release, &location, parking, true).await;
        assert!(fs::read(location.to_string()).unwrap() == released(release, "store.sqlite"));
    }
}

#[tokio::test]
#[ignore = "needs mongod"]
async fn mongodb_opens_whole_before_and_after_an_index() {
    let mongod = Mongod::start(&[]);
    for (release, parking) in [(FIRST, "ch02-parking"), (SECOND, "Parking")] {
        let location = restore(release, &mongod, release).await;
        is_whole(release, &location, parking, true).await;
        create(&location).await.index(&[""; 0]).await.unwrap();
        is_whole(release, &location, "Parking", false).await;
    }
}

#[tokio::test]
async fn an_index_without_the_files_embeds_nothing_and_shortens_the_paths() {
    let folder = tempdir().unwrap();
    let location = copy_of_sqlite(SECOND, folder.path());
    let report = create(&location).await.index(&[""; 0]).await.unwrap();
    assert_eq!((report.embedded, report.removed, &*report.vanished[0]), (0, 0, "/srv/handbook"));
    is_whole(SECOND, &location, "Parking", false).await;
}

#[tokio::test]
async fn the_next_index_reads_a_misread_file_again_though_it_is_not_named() {
    let folder = tempdir().unwrap();
    let location = copy_of_sqlite(SECOND, folder.path());
    let (tea, other) = (folder.path().join("tea.html"), folder.path().join("other.md"));
    fs::write(&tea, released(SECOND, "handbook/canteen/tea.html")).unwrap();
    fs::write(&other, "Other").unwrap();
    let moved = "UPDATE pages SET file = ?1, source = ?1 WHERE title = 'Tea'";
    rusqlite::Connection::open(location.to_string())
        .unwrap()
        .execute(moved, [tea.to_str()])
        .unwrap();

    let library = create(&location).await;
    library.clone().with_tags([Tag::new("a", 1)]).index(&[other]).await.unwrap();
    let [page] = &library.pages_titled("Tea").await.unwrap()[..] else { panic!("not one page") };
    assert_eq!((&*page.source, &*page.body), ("tea.html", "A box of tea costs 70 rupees."));
    let tagged = library.with_filter(&Filter::new([Tag::new("a", 1)]));
    assert_eq!(tagged.titles().await.unwrap(), ["other"]);
}

#[tokio::test]
async fn a_version_3_store_has_its_tables_read_again_and_keeps_its_names_and_tags() {
    let folder = tempdir().unwrap();
    let (location, shop) = (copy_of_sqlite(THIRD, folder.path()), folder.path().join("shop"));
    fs::create_dir(&shop).unwrap();
    let store = location.to_string();
    let move_to = "UPDATE pages SET file = replace(file, '/srv/handbook/shop', ?)";
    rusqlite::Connection::open(store).unwrap().execute(move_to, [shop.to_str()]).unwrap();
    for name in ["stock.csv", "hours.csv"] {
        fs::write(shop.join(name), released(THIRD, &format!("handbook/shop/{name}"))).unwrap();
    }

    let library = create(&location).await.with_filter(&Filter::new([Tag::new("team", "shop")]));
    let stock = async || library.pages_titled("stock").await.unwrap().remove(0);
    assert!(stock().await.body.ends_with("Item: Ada; Price: 900"));
    assert_eq!(library.index(&[""; 0]).await.unwrap().removed, 2);
    assert!(stock().await.body.ends_with("Employee: Ada; Salary: 900"));
    assert_eq!(stock().await.source, "shop/stock.csv#row=2");
    assert_eq!(library.titles().await.unwrap().len(), 2);
    assert_eq!(library.index(&[""; 0]).await.unwrap(), Report::default());
}

#[tokio::test]
async fn text_that_an_earlier_reader_got_right_is_not_embedded_again() {
    let (folder, server) = (tempdir().unwrap(), voyage::server(2));
    let (store, file) = (folder.path().join("s.sqlite"), folder.path().join("a.csv"));
    let library =
        Library::create(&Location::File(store.clone()), voyage::model(&server)).await.unwrap();
    fs::write(&file, "name,price\nTea,2").unwrap();
    library.index(&[&file]).await.unwrap();
    let as_before = "PRAGMA foreign_keys = OFF; UPDATE pages SET id = substr(id, 1, 34); \
        UPDATE pieces SET page = substr(page, 1, 34)";
    rusqlite::Connection::open(store).unwrap().execute_batch(as_before).unwrap();

    let report = library.index(&[""; 0]).await.unwrap();
    assert_eq!((report.unchanged, report.embedded, report.removed), (1, 0, 0));
    assert_eq!(server.requests().len(), 1);
    assert_eq!(library.search("tea", Mode::Vector, 9).await.unwrap().len(), 1);
    assert_eq!(library.index(&[""; 0]).await.unwrap(), Report::default());
}

/// `parking` is the one title that an upgrade changes. An upgrade also shortens the paths.
pub async fn is_whole(release: &str, location: &Location, parking: &str, has_paths: bool) {
    let library = Library::open(location, EmbeddingModel::local()).await.unwrap();
    let text = |name| String::from_utf8(released(release, &format!("handbook/{name}"))).unwrap();
    let mut pages = vec![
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
    if release == SECOND {
        let misread = "A box of tea costs 9070 rupees.".into();
        pages.push(("Tea", "/srv/handbook/canteen/tea.html", misread, "box of tea"));
    }
    assert_eq!(library.titles().await.unwrap().len(), pages.len());
    for (title, source, body, query) in pages {
        let [page] = &library.pages_titled(title).await.unwrap()[..] else { panic!("{title}") };
        let is_shortened = !has_paths && source.starts_with('/');
        let source = if is_shortened { source.rsplit('/').next().unwrap() } else { source };
        assert_eq!((&*page.source, &*page.body), (source, body.trim()));
        for mode in Mode::ALL {
            let best = &library.search(query, mode, 1).await.unwrap()[0];
            assert_eq!((&*best.title, &*best.body), (title, body.trim()), "{mode:?}");
        }
    }

    let tagged = library.with_filter(&Filter::new([Tag::new("team", "sales")]));
    assert_eq!(tagged.search("holiday", Mode::Hybrid, 5).await.unwrap(), []);
    assert_eq!(tagged.titles().await.unwrap(), [""; 0]);
}
