//! What only a file can get wrong.

use std::fs;

use agent_library::{EmbeddingModel, Library, Location, Mode};
use rusqlite::Connection;
use testkit::tempfile::tempdir;

use crate::{create, expect_error, sources, with_pages};

#[tokio::test]
async fn reading_creates_nothing() {
    let folder = tempdir().unwrap();
    let location = Location::File(folder.path().join("new/store.sqlite"));
    expect_error(Library::open(&location, EmbeddingModel::local()).await, &["no pages"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[tokio::test]
async fn a_file_that_is_not_a_store_is_never_altered() {
    let folder = tempdir().unwrap();
    let (notes, database) = (folder.path().join("notes.md"), folder.path().join("other.sqlite"));
    fs::write(&notes, "x").unwrap();
    Connection::open(&database).unwrap().execute("CREATE TABLE pages (id)", ()).unwrap();
    for path in [notes, database] {
        let (before, location) = (fs::read(&path).unwrap(), Location::File(path.clone()));
        expect_error(Library::create(&location, EmbeddingModel::local()).await, &["not a store"]);
        assert_eq!(fs::read(path).unwrap(), before);
    }
}

#[tokio::test]
async fn a_later_format_is_refused() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("store.sqlite");
    let location = Location::File(path.clone());
    create(&location).await;
    Connection::open(path).unwrap().pragma_update(None, "user_version", 3).unwrap();
    expect_error(Library::open(&location, EmbeddingModel::local()).await, &["format version 3"]);
}

#[tokio::test]
async fn an_open_library_sees_what_another_run_changes() {
    let folder = tempdir().unwrap();
    let location = Location::File(folder.path().join("store.sqlite"));
    let reader = with_pages(&location).await;
    assert_eq!(sources(&reader, "wax", Mode::Vector).await.len(), 3);

    let page = r#"{"id": "bell", "title": "Bells", "body": "Ring."}"#;
    create(&location).await.index_json("bikes", page).await.unwrap();
    assert_eq!(sources(&reader, "wax", Mode::Vector).await, ["bell"]);
}
