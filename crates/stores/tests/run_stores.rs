//! One suite for the three stores, and what is particular to each.

use std::fs;

use agent_loop::{Agent, Folder, Model, Reply, Runs};
use agent_stores::{Mongo, Sqlite, check_store};
use testkit::{Mongod, expect_contains, expect_lacks, tempfile::tempdir};

fn agent() -> Agent {
    Agent::new(Model::from_fn(|_| Ok(Reply::text("Hello."))), "Help.", [])
}

#[tokio::test(flavor = "multi_thread")]
async fn files_pass_the_suite() {
    let folder = tempdir().unwrap();
    check_store(async || Folder::new(folder.path())).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn sqlite_passes_the_suite() {
    let folder = tempdir().unwrap();
    check_store(async || Sqlite::open(folder.path().join("runs.sqlite")).unwrap()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs MONGOD"]
async fn mongodb_passes_the_suite_and_names_its_limit() {
    let mongod = Mongod::start(&[]);
    let connect = async || Mongo::connect(&mongod.uri("desk")).await.unwrap();
    check_store(&connect).await;

    let mut run = Runs::new(connect().await).open(&agent(), "long").await.unwrap();
    run.messages.push(agent_loop::Message::User("x".repeat(16 << 20)));
    expect_contains("the error", "over 15 MiB", &run.checkpoint().await.unwrap_err().to_string());
}

#[tokio::test]
async fn a_name_cannot_lead_out_of_a_folder() {
    let folder = tempdir().unwrap();
    let runs = Runs::new(Folder::new(folder.path()));
    for name in ["../run.json", "/run.json", "a/b", "..", "", "run.json.lock"] {
        let error = runs.open(&agent(), name).await.unwrap_err();
        expect_contains(name, "plain file name", &error.to_string());
    }
}

#[test]
fn sqlite_leaves_any_other_file_alone() {
    let folder = tempdir().unwrap();
    let [text, byte, foreign, later] =
        ["text", "byte", "foreign", "later"].map(|name| folder.path().join(name));
    fs::write(&text, "Buy milk.").unwrap();
    fs::write(&byte, "7").unwrap(); // SQLite takes this for an empty database.
    rusqlite::Connection::open(&foreign).unwrap().execute_batch("CREATE TABLE t (a)").unwrap();
    Sqlite::open(&later).unwrap();
    rusqlite::Connection::open(&later).unwrap().pragma_update(None, "user_version", 3).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&later).unwrap()) & 0o77, 0);

    let other = "not a database of runs";
    for (path, cause) in [(text, other), (byte, other), (foreign, other), (later, "version 3")] {
        let before = fs::read(&path).unwrap();
        expect_contains("the error", cause, &Sqlite::open(&path).err().unwrap().to_string());
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

#[tokio::test]
async fn a_bad_mongodb_address_is_not_shown() {
    for uri in ["mongodb://ann:1234/secret@127.0.0.1", "mongodb://ann:sec:ret@127.0.0.1"] {
        let error = Mongo::connect(uri).await.err().unwrap().to_string();
        expect_contains("the error", "percent-encode", &error);
        expect_lacks("the error", "sec", &error);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs MONGOD"]
async fn a_write_that_mongodb_never_confirms_ends_in_an_error() {
    let mongod = Mongod::start(&["--setParameter".into(), "enableTestCommands=1".into()]);
    let runs = Runs::new(Mongo::connect(&mongod.uri("desk")).await.unwrap());
    let stall = mongodb::bson::doc! {
        "configureFailPoint": "failCommand",
        "mode": "alwaysOn",
        "data": {"failCommands": ["insert"], "blockConnection": true, "blockTimeMS": 600_000},
    };
    let client = mongodb::Client::with_uri_str(mongod.uri("")).await.unwrap();
    client.database("admin").run_command(stall).await.unwrap();
    let error = runs.open(&agent(), "run").await.unwrap().checkpoint().await.unwrap_err();
    expect_contains("the error", "may or may not have been made", &error.to_string());
}
