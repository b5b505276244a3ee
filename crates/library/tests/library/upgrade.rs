//! The first `index` into a version 1 store.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, Mutex},
    task::Poll,
};

use agent_library::{Event, Library, Location, Mode, MongoAddress, Report};
use agent_tools::Documents;
use mongodb::{Client, bson::doc};
use testkit::{Mongod, expect_contains, tempfile::tempdir};

use crate::{
    create,
    released::{FIRST, copy_of_sqlite, is_whole, restore},
    sources,
};

/// Set for the process that is to be killed: the file or address of its store.
const VICTIM: &str = "STORE_TO_UPGRADE_HALF_WAY";
const CHAPTERS: usize = 30;

/// The store's own files are not on this machine, and an upgrade needs none.
async fn upgrade(library: &Library) -> Report {
    library.index(&[] as &[&Path]).await.unwrap()
}

#[tokio::test]
async fn sqlite_is_brought_up_to_date() {
    let folder = tempdir().unwrap();
    is_brought_up_to_date(&copy_of_sqlite(FIRST, folder.path())).await;
}

#[tokio::test]
#[ignore = "needs mongod"]
async fn mongodb_is_brought_up_to_date() {
    let mongod = Mongod::start(&[]);
    is_brought_up_to_date(&restore(FIRST, &mongod, "test").await).await;
}

async fn is_brought_up_to_date(location: &Location) {
    let said = Arc::new(Mutex::new(String::new()));
    let notices = said.clone();
    let library = create(location).await.with_observer(move |event| {
        if let Event::Notice(notice) = event {
            *notices.lock().unwrap() += notice;
        }
    });
    assert!(sources(&library, "nginx", Mode::Keyword).await.is_empty());

    assert_eq!(upgrade(&library).await.upgraded, 5);
    let expected = "date: 5. New titles: 1. Passages embedded again: 1.";
    expect_contains("the notices", expected, &said.lock().unwrap());
    is_whole(FIRST, location, "Parking", false).await;
    assert_eq!(sources(&library, "nginx", Mode::Keyword).await, ["keys.txt"]);
    assert_eq!(upgrade(&library).await.upgraded, 0);
}

/// MongoDB's writes are not one transaction, so the run is stopped between each two of them.
#[tokio::test]
#[ignore = "needs mongod"]
async fn mongodb_loses_nothing_wherever_the_upgrade_stops() {
    let mongod = Mongod::start(&[]);
    let location = restore(FIRST, &mongod, "test").await;
    let library = create(&location).await;
    for mut polls in 1.. {
        let mut run = Box::pin(upgrade(&library));
        let some_of_it = std::future::poll_fn(|context| {
            polls -= 1;
            if polls == 0 { Poll::Ready(None) } else { run.as_mut().poll(context).map(Some) }
        });
        if some_of_it.await.is_some() {
            break;
        }
        let mut found = sources(&library, "anything", Mode::Vector).await;
        found.sort();
        found.dedup();
        assert_eq!(found.len(), 5);
    }
    is_whole(FIRST, &location, "Parking", false).await;
}

/// A page that the release titled by its file, as its id, file and body.
fn chapter(number: usize) -> (String, String, String) {
    let body = format!("## Chapter {number}\n\n{}", "The road is long. ".repeat(40).trim());
    let file = std::env::temp_dir().join(format!("ch{number}.md"));
    (format!("{number:032x}"), file.display().to_string(), body)
}

#[tokio::test]
async fn sqlite_survives_a_kill_half_way() {
    if let Ok(store) = std::env::var(VICTIM) {
        return wait_to_be_killed(store).await;
    }
    let folder = tempdir().unwrap();
    let location = copy_of_sqlite(FIRST, folder.path());
    let tables = rusqlite::Connection::open(location.to_string()).unwrap();
    for (id, file, body) in (0..CHAPTERS).map(chapter) {
        tables
            .execute("INSERT INTO pages VALUES (?1, ?2, 'ch', ?2, ?3)", (id, file, body))
            .unwrap();
    }
    survives_a_kill(&location, &location.to_string()).await;
}

#[tokio::test]
#[ignore = "needs mongod"]
async fn mongodb_survives_a_kill_half_way() {
    let mongod = Mongod::start(&[]);
    let location = restore(FIRST, &mongod, "test").await;
    let database = Client::with_uri_str(mongod.uri("")).await.unwrap().database("test");
    let pages = (0..CHAPTERS).map(chapter).map(|(id, file, body)| {
        let indexed = doc! {"page": &id, "file": &file, "whole": true};
        doc! {"_id": id, "title": "ch", "url": file, "body": body, "indexed": indexed}
    });
    database.collection("full_docs").insert_many(pages).await.unwrap();
    survives_a_kill(&location, &mongod.uri("test")).await;
}

async fn survives_a_kill(location: &Location, store: &str) {
    let mut victim = Command::new(std::env::current_exe().unwrap());
    victim.args(["--exact", "upgrade::sqlite_survives_a_kill_half_way", "--nocapture"]);
    let mut victim = victim.env(VICTIM, store).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(victim.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("Kill me.")));
    victim.kill().and_then(|()| victim.wait()).unwrap();

    let library = create(location).await;
    let old = library.pages_titled("ch").await.unwrap().len();
    let new = library.titles().await.unwrap().iter().filter(|t| t.starts_with("Chapter")).count();
    assert!(old > 0 && new > 0 && old + new == CHAPTERS, "{old} old and {new} new");

    upgrade(&library).await;
    assert_eq!(library.titles().await.unwrap().len(), CHAPTERS + 5);
    assert_eq!(library.search("any", Mode::Vector, 500).await.unwrap().len(), CHAPTERS + 5);
    assert_eq!(library.search("road", Mode::Keyword, 500).await.unwrap().len(), CHAPTERS);
}

async fn wait_to_be_killed(store: String) {
    let location =
        MongoAddress::parse(&store).map_or(Location::File(store.into()), Location::Mongo);
    let library = create(&location).await.with_observer(|event| {
        if matches!(event, Event::Indexing { pieces, .. } if pieces > CHAPTERS / 2) {
            println!("Kill me.");
            std::thread::sleep(std::time::Duration::from_secs(60));
        }
    });
    upgrade(&library).await;
}
