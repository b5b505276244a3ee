//! What only a file can get wrong.

use std::fs;

use agent_library::{EmbeddingModel, Library, Location, Mode};
use rusqlite::Connection;
use testkit::tempfile::tempdir;

use crate::{create, expect_error, sources, voyage, with_pages};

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
    let longer = folder.path().join("longer.md");
    fs::write(&longer, "Some notes. ".repeat(500)).unwrap();
    for path in [notes, longer, database] {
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
    Connection::open(path).unwrap().pragma_update(None, "user_version", 5).unwrap();
    expect_error(Library::open(&location, EmbeddingModel::local()).await, &["format version 5"]);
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

#[cfg(unix)]
#[tokio::test]
async fn only_its_owner_can_read_a_new_store() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("store.sqlite");
    create(&Location::File(path.clone())).await;
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}

#[tokio::test]
async fn what_is_removed_leaves_no_trace_in_the_file() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("store.sqlite");
    let model = voyage::model(&voyage::server(2));
    let library = Library::create(&Location::File(path.clone()), model).await.unwrap();
    let page = |word: &str| {
        format!(r#"{{"title": "{word}", "body": "{}"}}"#, format!("{word} ").repeat(900))
    };
    // The full-text index may keep a word without its first letters.
    let holds =
        |word: &str| String::from_utf8_lossy(&fs::read(&path).unwrap()).contains(&word[2..]);
    library.index_json("others", &voyage::long_pages(40)).await.unwrap();
    for (name, word) in [("edited", "quixotry"), ("forgotten", "zugzwang")] {
        library.index_json(name, &page(word)).await.unwrap();
        assert!(holds(word));
    }

    library.index_json("edited", &page("plain")).await.unwrap();
    assert!(!holds("quixotry"));
    assert_eq!(library.forget(&["forgotten"]).await.unwrap().removed, 1);
    assert!(!holds("zugzwang"));
    assert_eq!(sources(&library, "plain", Mode::Keyword).await[0], "edited");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
