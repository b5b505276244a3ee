//! What only MongoDB can get wrong.

use std::sync::{Arc, Mutex};

use agent_library::{EmbeddingModel, Event, Library, Location, Mode, MongoAddress};
use agent_tools::{Documents, Filter, Tag};
use futures::TryStreamExt;
use mongodb::{
    Client, Collection,
    bson::{Binary, Document, binary::Vector, doc},
};
use testkit::{Mongod, expect_contains, expect_lacks};

use crate::{PAGES, create, expect_error, mongot::Mongot, sources, voyage, with_pages};

pub fn at(mongod: &Mongod, database: &str) -> Location {
    Location::Mongo(MongoAddress::parse(&mongod.uri(database)).unwrap())
}

async fn collections(mongod: &Mongod) -> [Collection<Document>; 2] {
    let database = Client::with_uri_str(mongod.uri("")).await.unwrap().database("test");
    ["full_docs", "chunked_docs"].map(|name| database.collection(name))
}

#[tokio::test]
#[ignore = "needs mongod"]
async fn it_builds_the_vector_index_and_says_what_is_wrong_with_it() {
    let (mongod, mongot) = Mongot::start().await;
    let library = with_pages(&at(&mongod, "test")).await;
    let search = async || library.search("wax", Mode::Vector, 5).await;
    assert_eq!(search().await.unwrap()[0].source, "chains");

    let (index, command) = {
        let state = mongot.state.lock().unwrap();
        (state.indexes[0].clone(), state.searches[0].clone())
    };
    let field =
        doc! {"type": "vector", "path": "embedding", "numDimensions": 384, "similarity": "cosine"};
    let fields = doc! {"fields": [field, {"type": "filter", "path": "indexed.tags"}]};
    assert_eq!(index.get_document("latestDefinition").unwrap(), &fields);
    assert_eq!(index.get_str("type").unwrap(), "vectorSearch");
    assert_eq!(["numCandidates", "limit"].map(|name| command.get_i32(name).unwrap()), [150, 5]);

    let other_size = doc! {"fields": [{"path": "embedding", "numDimensions": 512}]};
    for (change, message) in [
        (doc! {"name": "default"}, "no search index named vector_index (it has: default)"),
        (doc! {"status": "PENDING", "queryable": false}, "still building"),
        (doc! {"status": "BUILDING", "queryable": false}, "still building"),
        (doc! {"status": "FAILED", "queryable": false}, "failed to build"),
        (doc! {"status": "STALE"}, "ready but returned nothing"),
        (doc! {"status": "STALE", "latestDefinition": other_size}, "for 512 dimensions"),
    ] {
        mongot.state.lock().unwrap().indexes =
            vec![index.clone().into_iter().chain(change).collect()];
        expect_error(search().await, &[message]);
    }
}

#[tokio::test]
#[ignore = "needs mongod"]
async fn the_python_tutorials_collections_are_searched_and_never_changed() {
    let mongod = Mongod::start(&[]);
    let (location, [pages, pieces]) = (at(&mongod, "test"), collections(&mongod).await);
    let vector = EmbeddingModel::local().query_vector("Bells warn walkers.").await.unwrap();
    let packed = Binary::from(Vector::Float32(vector.clone()));
    let page =
        doc! {"title": "Tyres", "url": "bikes", "body": "Bells warn walkers.", "language": "rust"};
    let mut piece = page.clone();
    piece.insert("embedding", vector);
    pages.insert_one(page).await.unwrap();
    pieces
        .insert_many([piece, doc! {"_id": 7, "embedding": packed}, doc! {"embedding": [1.0]}])
        .await
        .unwrap();
    let theirs = async || {
        let not_ours = pieces.find(doc! {"indexed": null}).await.unwrap();
        not_ours.try_collect::<Vec<_>>().await.unwrap()
    };
    let before = theirs().await;

    let notices = Arc::new(Mutex::new(String::new()));
    let log = notices.clone();
    let library = Library::open(&location, EmbeddingModel::local()).await.unwrap();
    let library = library.with_observer(move |event| {
        if let Event::Notice(notice) = event {
            log.lock().unwrap().push_str(notice);
        }
    });
    let hits = library.search("bell", Mode::Vector, 5).await.unwrap();
    assert_eq!(sources(&library, "bell", Mode::Vector).await, ["bikes", "7"]);
    expect_contains("a row without a body", "no `body`", &hits[1].body);
    assert_eq!(notices.lock().unwrap().matches("no mongot").count(), 1);
    expect_contains("the notices", "384 numbers: 1", &notices.lock().unwrap());
    expect_error(library.search("bell", Mode::Keyword, 5).await, &["no text index", "createIndex"]);

    let other = Library::create(&location, voyage::model(&voyage::server(512))).await.unwrap();
    expect_error(other.index_json("bikes", PAGES).await, &["384 dimensions", "512 dimensions"]);

    library.index_json("bikes", PAGES).await.unwrap();
    assert_eq!(library.index_json("bikes", "[]").await.unwrap().removed, 3);
    assert_eq!(theirs().await, before);
    assert_eq!(library.pages_titled("Tyres").await.unwrap()[0].body, "Bells warn walkers.");
    assert_eq!(sources(&library, "bell", Mode::Keyword).await, ["bikes"]);
}

#[tokio::test]
#[ignore = "needs mongod"]
async fn a_page_that_a_kill_left_without_its_pieces_is_finished() {
    let mongod = Mongod::start(&[]);
    let (location, [pages, pieces]) = (at(&mongod, "test"), collections(&mongod).await);
    with_pages(&location).await;
    pages.update_many(doc! {}, doc! {"$set": {"indexed.whole": false}}).await.unwrap();
    pieces.delete_one(doc! {"title": "Chains"}).await.unwrap();

    let library = create(&location).await;
    assert_eq!(library.index_json("bikes", PAGES).await.unwrap().embedded, 3);
    assert_eq!(library.index_json("bikes", PAGES).await.unwrap().unchanged, 3);
    assert_eq!(pieces.count_documents(doc! {}).await.unwrap(), 3);
}

#[tokio::test]
#[ignore = "needs mongod"]
async fn a_wrong_password_is_reported_and_not_shown() {
    let mongod = Mongod::start(&[]);
    let address = MongoAddress::parse(&mongod.uri("").replace("//", "//ada:hunter2@")).unwrap();
    let error = address.ping().await.unwrap_err();
    expect_contains("the error", "refused access", &error.to_string());
    expect_lacks("the error", "hunter2", &format!("{error:?}"));
}

#[tokio::test]
async fn no_address_shows_its_password() {
    for password in
        ["9731", "9731%40", "9731@x", "9731/x", "9731?x", "9731:x", "9731#x", "9731%zz", "9731,x"]
    {
        for scheme in ["mongodb://", "mongodb+srv://", "mongo://", ""] {
            let shown = match MongoAddress::parse(&format!("{scheme}ada:{password}@localhost")) {
                Ok(address) => format!("{address} {address:?}"),
                Err(error) => format!("{error} {error:?}"),
            };
            expect_lacks("the address", "9731", &shown);
        }
    }
}

#[tokio::test]
async fn a_server_that_does_not_answer_is_named() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let host = silent.local_addr().unwrap().to_string();
    let uri = format!("mongodb://ada:hunter2@{host}/?serverSelectionTimeoutMS=100");
    let error = MongoAddress::parse(&uri).unwrap().ping().await.unwrap_err();
    expect_contains("the error", &format!("{host} cannot be reached"), &error.to_string());
    expect_lacks("the error", "hunter2", &format!("{error:?}"));
}

#[tokio::test]
#[ignore = "needs mongod"]
async fn a_cluster_with_no_room_for_the_index_keeps_the_pages_and_says_what_to_do() {
    let (mongod, mongot) = Mongot::start().await;
    let library = create(&at(&mongod, "test")).await;
    mongot.state.lock().unwrap().is_full = true;
    expect_error(library.index_json("bikes", PAGES).await, &["three search indexes", "Drop one"]);
    mongot.state.lock().unwrap().is_full = false;
    assert_eq!(library.index_json("bikes", PAGES).await.unwrap().unchanged, 3);
    assert_eq!(sources(&library, "wax", Mode::Vector).await[0], "chains");
}

#[tokio::test]
#[ignore = "needs mongod"]
async fn a_filter_holds_on_a_vector_index_that_was_made_without_tags() {
    let (mongod, mongot) = Mongot::start().await;
    let (library, tag) = (with_pages(&at(&mongod, "test")).await, [Tag::new("team", "sales")]);
    let page = r#"{"id": "bell", "title": "Bells", "body": "Ring."}"#;
    library.clone().with_tags(tag.clone()).index_json("more", page).await.unwrap();
    let old = doc! {"fields": [{"path": "embedding", "numDimensions": 384}]};
    mongot.state.lock().unwrap().indexes[0].insert("latestDefinition", old);
    let sales = library.with_filter(&Filter::new(tag));
    assert_eq!(sources(&sales, "wax", Mode::Vector).await, ["bell"]);
}
