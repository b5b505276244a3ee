//! Lesson 3 as a learner runs it. The stores themselves are tested in `agent-library`.

use std::sync::mpsc;

use serde_json::{Value, json};
use testkit::{Lesson, Reply, Request, Server, expect_contains, expect_lacks, tempfile::tempdir};

use testkit::Mongod;

const VOYAGE: [&str; 3] = ["--embedder", "voyage", "--live"];

fn lesson() -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_mongodb-vector-search"))
        .file("docs/tyres.md", "# Tyres\n\nPump road tyres up to 80 psi.\u{1b}[2J")
        .file("docs/more/chains.txt", "Wax keeps a chain cleaner than oil.")
}

fn hits(lesson: &Lesson, args: &[&str]) -> Vec<Value> {
    serde_json::from_str(lesson.run(&[&["search", "--json"], args].concat()).success()).unwrap()
}

fn one_vector_each(request: &Request) -> Reply {
    let count = request.body["input"].as_array().unwrap().len();
    let data: Value =
        (0..count).map(|index| json!({"index": index, "embedding": [1, 0]})).collect();
    Reply::json(&json!({"data": data}))
}

fn own_documents_stay_apart_from_the_samples(lesson: &Lesson, store: &str) {
    let index = lesson.run(&["index", "docs", "--store", store]);
    expect_contains("the report", "2 embedded", index.success());
    let demonstration = lesson.run(&["--store", store]);
    expect_contains("the demonstration", "[Backup Best Practices]", demonstration.success());

    let hits = hits(lesson, &["air pressure", "--store", store]);
    assert_eq!((hits.len(), &hits[0]["title"]), (2, &json!("Tyres")));
    assert!(hits[0].as_object().unwrap().keys().eq(["title", "source", "score", "body"]));
    assert_eq!(hits[0]["source"], "tyres.md");

    let page = lesson.run(&["--store", store, "page", "Tyres"]);
    expect_contains("the page", "80 psi.\\u001b[2J", page.success());
    let miss = lesson.run(&["page", "tyre", "--store", store]);
    expect_contains(
        "a miss",
        "Document not found. The nearest titles are \"Tyres\"",
        miss.success(),
    );
}

#[test]
fn own_documents_in_a_file() {
    own_documents_stay_apart_from_the_samples(&lesson(), "stores/mine.sqlite");
}

#[test]
#[ignore = "needs mongod"]
fn own_documents_in_mongodb() {
    let mongod = Mongod::start(&[]);
    let lesson = lesson().env("MONGODB_URI", &mongod.uri(""));
    own_documents_stay_apart_from_the_samples(&lesson, "mongodb");
}

#[test]
fn a_question_about_something_else_finds_nothing_relevant() {
    let question = r#"{"user_query": "How do I bake sourdough bread?"}"#;
    let lesson = lesson().env("MONGODB_URI", "read only under --store mongodb");
    let outcome = lesson.run(&["--call", "get_information_for_question_answering", question]);
    expect_contains("the result", "Nothing relevant", outcome.success());
}

#[test]
fn a_bad_file_is_named_and_the_rest_go_on() {
    let lesson = lesson().file("docs/a.md", b"caf\xe9").file("docs/logo.png", "");
    let outcome = lesson.run(&["index", "docs", "missing", "--store", "s"]);
    outcome.failure(1, &["not everything was indexed"]);
    for part in ["a.md: line 1 is not UTF-8", "logo.png", "missing: "] {
        expect_contains("the notices", part, &outcome.stderr);
    }
    assert_eq!(hits(&lesson, &["wax", "--mode", "keyword", "--store", "s"]).len(), 1);
}

#[test]
fn where_sees_only_tagged_pages_until_they_are_forgotten() {
    let lesson = lesson();
    let run = |args: &[&str]| lesson.run(&[args, &["--store", "s"]].concat());
    run(&["index", "docs"]).success();
    let tagged = run(&["index", "docs/more", "--tag", "team=sales"]);
    expect_contains("the report", "Retagged: 1.", tagged.success());

    let sales = ["tyres", "--where", "team=sales", "--store", "s"];
    assert!(matches!(&hits(&lesson, &sales)[..], [hit] if hit["title"] == "chains"));
    expect_lacks("a miss", "Tyres", run(&["page", "Tyres", "--where", "team=sales"]).success());
    let typo = run(&["search", "wax", "--where", "team=sale"]);
    expect_contains("the notice", "No page has team=sale.", &typo.stderr);

    run(&["require-tags", "team"]).success();
    run(&["search", "wax"]).failure(1, &["the tag \"team\"", "--where"]);
    run(&["page", "Tyres"]).failure(1, &["the tag \"team\""]);
    assert_eq!(hits(&lesson, &sales).len(), 1);
    lesson.run(&["require-tags", "team"]).failure(2, &["--store"]);

    expect_contains("the report", "1 removed", run(&["forget", "docs/more"]).success());
    assert_eq!(hits(&lesson, &sales).len(), 0);
    run(&["forget", "docs/more"]).failure(1, &["not every path"]);
    run(&["index", "docs", "--tag", "sales"]).failure(2, &["KEY=VALUE"]);
    run(&["index", "docs", "--where", "a=b"]).failure(2, &["--tag"]);
    lesson.run(&["search", "wax", "--where", "a=b"]).failure(2, &["sample pages have no tags"]);
}

#[test]
fn a_run_that_finds_nothing_to_index_fails() {
    let lesson = lesson().file("photos/a.png", "");
    lesson.run(&["index", "photos", "--store", "s"]).failure(1, &["nothing to index"]);
}

#[test]
fn listing_the_tools_downloads_nothing() {
    let (hub, cache) = (Server::answering(|_| Reply::status(404, "")), tempdir().unwrap());
    let cache = cache.path().to_str().unwrap();
    let lesson = lesson()
        .env("HF_ENDPOINT", hub.url())
        .env("HF_HUB_CACHE", cache)
        .env("XDG_CACHE_HOME", cache);
    expect_contains("the tools", "user_query", lesson.run(&["--tools"]).success());
}

#[test]
fn mistakes_name_the_next_step() {
    let lesson = lesson();
    lesson.run(&["index", "docs"]).failure(2, &["--store FILE"]);
    lesson.run(&["search", "a", "--limit", "0"]).failure(2, &["--limit"]);
    lesson
        .run(&["search", "a", "--embedding-model", "voyage-4"])
        .failure(2, &["--embedder voyage"]);
    lesson.run(&["search", "a", "--embedder", "voyage"]).failure(1, &["--live"]);
    lesson.run(&["search", "a", "--store", "mongodb"]).failure(1, &["MONGODB_URI", ".env"]);
    lesson.run(&["search", "a", "--store", "typo"]).failure(1, &["no pages in typo", "--store"]);

    let mistyped = lesson.run(&["search", "a", "--store", "mongo://ada:hunter2@localhost"]);
    mistyped.failure(1, &["not a MongoDB address"]);
    expect_lacks("the error", "hunter2", &mistyped.stderr);
}

#[test]
fn a_model_that_is_not_the_right_one_is_refused() {
    let cache = tempdir().unwrap();
    let snapshot =
        "models--Xenova--all-MiniLM-L6-v2/snapshots/751bff37182d3f1213fa05d7196b954e230abad9";
    std::fs::create_dir_all(cache.path().join(snapshot)).unwrap();
    std::fs::write(cache.path().join(snapshot).join("tokenizer.json"), "{}").unwrap();
    let lesson = lesson().env("HF_HUB_CACHE", cache.path().to_str().unwrap());
    lesson
        .run(&["index", "docs", "--store", "s"])
        .failure(1, &["tokenizer.json", "SHA-256", "Delete"]);
}

#[test]
fn a_voyage_run_can_be_recorded_and_replayed() {
    let server = Server::answering(one_vector_each);
    let lesson = lesson().env("VOYAGE_BASE_URL", server.url());
    let live = hits(&lesson, &[&["backups", "--record", "run.json"], &VOYAGE[..]].concat());
    assert_eq!(hits(&lesson, &["backups", "--embedder", "voyage", "--replay", "run.json"]), live);
}

#[test]
fn after_a_kill_two_runs_at_once_finish_the_job() {
    let (sender, requests) = mpsc::channel();
    let mut count = 0;
    let server = Server::answering(move |request| {
        count += 1;
        if count == 3 && sender.send(()).is_ok() {
            Reply::Silence
        } else {
            one_vector_each(request)
        }
    });
    let pages: Value =
        (0..80).map(|id| json!({"title": id, "body": "word ".repeat(200)})).collect();
    let lesson =
        lesson().env("VOYAGE_BASE_URL", server.url()).file("pages.json", pages.to_string());
    let start =
        || lesson.command(&["index", "pages.json", "--store", "s"]).args(VOYAGE).spawn().unwrap();
    let search = [&["word", "--limit", "200", "--store", "s"], &VOYAGE[..]].concat();

    let mut killed = start();
    requests.recv().unwrap();
    killed.kill().and_then(|()| killed.wait()).unwrap();
    assert_eq!(hits(&lesson, &search).len(), 16);

    for run in [start(), start()] {
        let output = run.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(hits(&lesson, &search).len(), 80);
}

#[cfg(unix)]
#[test]
fn a_model_is_not_told_the_home_folder_in_an_old_stores_sources() {
    let store = include_bytes!("../../../fixtures/released/e31072d/store.sqlite");
    let lesson = lesson().file("old.sqlite", store).env("HOME", "/srv");
    let (tool, arguments) =
        ("get_page_content_for_summarization", r#"{"user_query": "Backup schedule"}"#);
    let page = lesson.run(&["--store", "old.sqlite", "--call", tool, arguments]);
    expect_contains("the page", "] ~/handbook/backups.md", page.success());
}
