//! One suite, run on SQLite, on a plain mongod, and on a mongod that has `$vectorSearch`.

use std::fs;

use agent_library::{EmbeddingModel, Library, Location, Mode};
use agent_tools::Documents;
use serde_json::json;
use testkit::{Mongod, Reply, Server, tempfile::tempdir};

use crate::{PAGES, create, expect_error, mongo::at, mongot::Mongot, sources, voyage, with_pages};

#[tokio::test]
async fn sqlite() {
    let folder = tempdir().unwrap();
    suite(|name| Location::File(folder.path().join(name))).await;
}

#[tokio::test]
#[ignore = "needs mongod"]
async fn mongod() {
    let mongod = Mongod::start(&[]);
    suite(|name| at(&mongod, name)).await;
}

#[tokio::test]
#[ignore = "needs mongod"]
async fn mongod_with_mongot() {
    let (mongod, mongot) = Mongot::start().await;
    suite(|name| at(&mongod, name)).await;
    assert!(!mongot.state.lock().unwrap().searches.is_empty());
}

async fn suite(new_store: impl Fn(&str) -> Location) {
    let library = with_pages(&new_store("searches")).await;
    each_mode_finds_what_it_is_good_at(&library).await;
    a_distant_question_has_no_relevant_passages(&library).await;
    operators_are_plain_text(&library).await;
    titles_are_exact_and_may_repeat(&library).await;
    another_model_is_refused(library.location()).await;

    words_are_found_in_any_script(&new_store("scripts")).await;
    a_store_follows_its_folder(&new_store("folder")).await;
    crate::filters::suite(&new_store("filters")).await;
    crate::filters::a_required_tag_is_required_of_every_program(&new_store("required")).await;
    another_dimension_is_refused(&new_store("dimensions")).await;
    an_interrupted_run_resumes(&new_store("resumes")).await;
    two_runs_at_once_store_each_page_once(&new_store("twice")).await;
    expect_error(
        Library::open(&new_store("none"), EmbeddingModel::local()).await,
        &["no pages", "index"],
    );
}

async fn each_mode_finds_what_it_is_good_at(library: &Library) {
    let hits = library.search("air pressure for wheels", Mode::Vector, 2).await.unwrap();
    assert_eq!((hits.len(), &*hits[0].title), (2, "Tyres"));
    assert_eq!(hits[0].body, "Pump road tyres up to 80 psi every week.");
    // The same cosine, whichever store works it out.
    let same = library
        .search("Brakes\n\nBleed hydraulic brakes once a year.", Mode::Vector, 3)
        .await
        .unwrap();
    assert!(same[0].score > 0.999 && same[2].score < 0.4, "{same:?}");

    assert_eq!(sources(library, "zx81", Mode::Keyword).await, ["chains"]);
    assert_eq!(sources(library, "pumping", Mode::Keyword).await, ["tyres"]);
    assert!(sources(library, "air pressure", Mode::Keyword).await.is_empty());

    let fused = library.search("hydraulic", Mode::Hybrid, 10).await.unwrap();
    assert_eq!((fused.len(), &*fused[0].source), (3, "brakes"));
    assert_eq!((fused[0].score, fused[1].score), (2.0 / 61.0, 1.0 / 62.0));
}

async fn a_distant_question_has_no_relevant_passages(library: &Library) {
    let passages = library.relevant_passages("What is the capital of France?", 5).await.unwrap();
    assert_eq!(passages, []);
    let passages = library.relevant_passages("How do I lubricate a chain?", 5).await.unwrap();
    assert_eq!(passages[0].source, "chains");
}

async fn operators_are_plain_text(library: &Library) {
    let longest = format!("{}wax", "q ".repeat(4_990));
    for query in
        [r#""x" OR (wax"#, "-wax", "NOT wax*", "title:wax\0", "$where wax", "“wax”", &longest]
    {
        assert_eq!(sources(library, query, Mode::Keyword).await, ["chains"], "{query}");
    }
    for query in [".*", "\"", "—", "_"] {
        assert!(sources(library, query, Mode::Keyword).await.is_empty(), "{query}");
    }
    expect_error(library.search(" ", Mode::Vector, 5).await, &["blank"]);
    expect_error(library.search(&"a".repeat(10_001), Mode::Vector, 5).await, &["10000 bytes"]);
}

async fn titles_are_exact_and_may_repeat(library: &Library) {
    let more =
        json!([{"title": "$where", "body": "$body"}, {"title": "Tyres", "body": "Tubeless."}]);
    library.index_json("more", &more.to_string()).await.unwrap();
    for (title, count) in [("Tyres", 2), ("tyres", 0), (".*", 0), ("%", 0), ("$where", 1)] {
        assert_eq!(library.pages_titled(title).await.unwrap().len(), count, "{title}");
    }
    assert_eq!(titles(library).await, ["$where", "Brakes", "Chains", "Tyres"]);
}

async fn words_are_found_in_any_script(location: &Location) {
    let library = Library::create(location, voyage::model(&voyage::server(2))).await.unwrap();
    let bodies = ["昨晚重启nginx后恢复。", "Ｗｉｄｅ letters", "Sa\u{303}o Paulo", "Café"];
    let pages = bodies.map(|body| json!({"id": body, "title": "T", "body": body}));
    library.index_json("scripts", &json!(pages).to_string()).await.unwrap();
    for (query, page) in
        [("nginx", 0), ("重启", 0), ("ｎｇｉｎｘ", 0), ("wide", 1), ("São", 2), ("Cafe\u{301}", 3)]
    {
        assert_eq!(sources(&library, query, Mode::Keyword).await, [bodies[page]], "{query}");
    }
}

async fn another_model_is_refused(location: &Location) {
    let other = || voyage::model(&voyage::server(384));
    let both = ["all-MiniLM-L6-v2 (384 dimensions)", "voyage-4-lite"];
    expect_error(Library::open(location, other()).await, &both);
    expect_error(Library::create(location, other()).await, &both);
}

async fn another_dimension_is_refused(location: &Location) {
    let open = async |dimensions| {
        Library::create(location, voyage::model(&voyage::server(dimensions))).await.unwrap()
    };
    open(4).await.index_json("bikes", PAGES).await.unwrap();
    let (library, both) = (open(8).await, ["4 dimensions", "8 dimensions"]);
    expect_error(library.search("wax", Mode::Vector, 5).await, &both);
    expect_error(library.index_json("other", PAGES).await, &both);
}

async fn a_store_follows_its_folder(location: &Location) {
    let (library, root) = (create(location).await, tempdir().unwrap());
    let path = |name: &str| root.path().join(name);
    for name in ["docs/keep.md", "docs/edit.md", "docs/old/gone.md", "docs2/other.md"] {
        fs::create_dir_all(path(name).parent().unwrap()).unwrap();
        fs::write(path(name), "Saddles.").unwrap();
    }
    library.index(&[path("docs"), path("docs2")]).await.unwrap();
    assert_eq!(sources(&library, "seat", Mode::Vector).await.len(), 4);

    fs::write(path("docs/edit.md"), "Pedals.").unwrap();
    fs::remove_dir_all(path("docs/old")).unwrap();
    fs::remove_file(path("docs2/other.md")).unwrap();
    let report = library.index(&[path("docs2/../docs"), path("docs/keep.md")]).await.unwrap();

    assert_eq!((report.embedded, report.unchanged, report.removed), (1, 1, 2));
    assert_eq!(titles(&library).await, ["edit", "keep", "other"]);
    assert_eq!(sources(&library, "seat", Mode::Vector).await.len(), 3);
    assert_eq!(sources(&library, "saddles", Mode::Keyword).await.len(), 2);
    assert!(matches!(&report.vanished[..], [file] if file.ends_with("other.md")));

    let report = library.forget(&[path("docs2"), path("docs/keep.md"), path("doc")]).await.unwrap();
    assert_eq!((report.removed, report.failed.len()), (2, 1));
    assert_eq!(sources(&library, "seat", Mode::Vector).await, ["edit.md"]);
}

async fn an_interrupted_run_resumes(location: &Location) {
    let pages = voyage::long_pages(20);
    let mut requests = 0;
    let server = Server::answering(move |request| {
        requests += 1;
        if requests == 2 { Reply::status(400, "{}") } else { voyage::vectors(request, 4) }
    });
    let library = Library::create(location, voyage::model(&server)).await.unwrap();
    expect_error(library.index_json("long", &pages).await, &["400"]);
    let saved = titles(&library).await.len();
    assert!(0 < saved && saved < 20);

    let report = library.index_json("long", &pages).await.unwrap();
    assert_eq!((report.embedded, report.unchanged), (20 - saved, saved));
}

async fn two_runs_at_once_store_each_page_once(location: &Location) {
    let (server, pages) = (voyage::server(4), voyage::long_pages(20));
    let open = async || Library::create(location, voyage::model(&server)).await.unwrap();
    let (one, two) = (open().await, open().await);
    tokio::try_join!(one.index_json("long", &pages), two.index_json("long", &pages)).unwrap();
    for mode in Mode::ALL {
        assert_eq!(one.search("word", mode, 100).await.unwrap().len(), 20);
    }
}

async fn titles(library: &Library) -> Vec<String> {
    let mut titles = library.titles().await.unwrap();
    titles.sort();
    titles
}
