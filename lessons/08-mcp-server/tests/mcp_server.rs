//! The binary, as an MCP client meets it.

use std::io::{BufRead, BufReader};

use agent_mcp::Client;
use agent_tools::{Context, Tool, http::Key};
use serde_json::{Value, json};
use testkit::{Lesson, Reply, Server, expect_contains, expect_lacks};

fn approved() -> Context {
    Context::default().with_approval(true)
}

fn lesson() -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_mcp-server"))
}

async fn served(lesson: &Lesson, flags: &[&str]) -> Vec<Tool> {
    Client::command(lesson.command(&[&["serve"], flags].concat())).tools().await.unwrap()
}

fn names(tools: &[Tool]) -> Vec<&str> {
    tools.iter().map(Tool::name).collect()
}

#[tokio::test]
async fn it_serves_the_learners_files_and_searches_the_web_only_when_live() {
    let tavily =
        Server::start([Reply::json(&json!({"results": [{"url": "https://example.com/a"}]}))]);
    let lesson = lesson()
        .env("TAVILY_BASE_URL", tavily.url())
        .file("notes.csv", "topic,note\nbells,Bells sell.");

    let tools = served(&lesson, &["--notes", "notes.csv"]).await;
    assert_eq!(names(&tools), ["search_notes"]);
    assert_eq!(
        tools[0].run_with(json!({"topic": "bells"}), approved()).await.unwrap(),
        "Bells sell."
    );

    let tools = served(&lesson, &["--live"]).await;
    tools[4].run_with(json!({"query": "q"}), approved()).await.unwrap();
    assert_eq!(tavily.requests().len(), 1);
}

#[tokio::test]
async fn only_offers_the_named_tools_and_opens_a_store_only_for_them() {
    let lesson = lesson().file("damaged.sqlite", "This is not a database.");
    let flags = ["--store", "damaged.sqlite", "--only", "search_notes,search_travel"];
    assert_eq!(names(&served(&lesson, &flags).await), ["search_travel", "search_notes"]);

    let pages = "get_page_content_for_summarization";
    assert_eq!(names(&served(&lesson, &["--only", pages]).await), [pages]);
    let outcome = lesson.run(&["serve", "--store", "damaged.sqlite", "--only", pages]);
    outcome.failure(1, &["damaged.sqlite"]);
}

#[test]
fn only_refuses_what_it_cannot_offer() {
    let only = |names| lesson().run(&["serve", "--only", names]);
    only("search_travel,serch_notes").failure(2, &["serch_notes", "search_notes"]);
    only("").failure(2, &["search_notes"]);
    only("web_search").failure(2, &["--live"]);
    only("fetch_page").failure(2, &["--live"]);
    lesson().run(&["--only", "search_notes"]).failure(2, &["serve"]);
}

#[test]
fn the_trace_shows_a_result_and_both_kinds_of_error() {
    let outcome = lesson().run(&["--trace"]);
    let replies = outcome.success().lines().filter_map(|line| line.strip_prefix("<-- "));
    let replies: Vec<Value> = replies.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(replies[2]["result"]["isError"], false);
    assert_eq!(replies[3]["result"]["isError"], true);
    assert_eq!(replies[4]["error"]["code"], -32602);
}

#[test]
fn a_bad_file_is_reported_on_stderr_and_stdout_stays_clean() {
    for flags in [&["serve", "--catalog", "none.csv"][..], &["--catalog", "none.csv"]] {
        let outcome = lesson().run(flags);
        outcome.failure(1, &["none.csv"]);
        assert_eq!(outcome.stdout, "");
    }
}

#[tokio::test]
async fn it_listens_on_loopback_and_asks_for_the_key_that_is_set() {
    let lesson = lesson().file(".env", "MCP_API_KEY=not-a-real-key");
    let mut server =
        lesson.command(&["serve", "--only", "search_notes", "--listen", "0"]).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();

    let without_key = Client::url(&url).tools().await;
    let with_key = Client::url(&url).with_key(Key::new("KEY", "not-a-real-key")).tools().await;
    server.kill().unwrap();
    let stderr = String::from_utf8(server.wait_with_output().unwrap().stderr).unwrap();

    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    expect_contains("the error", "wants a key", &without_key.unwrap_err().to_string());
    assert_eq!(names(&with_key.unwrap()), ["search_notes"]);
    expect_lacks("the notices", "not-a-real-key", &stderr);
}

#[test]
fn listen_refuses_an_unsafe_or_mistyped_address() {
    let listen = |flags: &[&str]| {
        lesson().run(&[&["serve", "--only", "search_notes", "--listen"], flags].concat())
    };
    listen(&["0.0.0.0:0"]).failure(2, &["MCP_API_KEY", "127.0.0.1"]);
    listen(&["http://localhost"]).failure(2, &["8808"]);
    listen(&["0", "--allow-host", "https://tools.example"]).failure(2, &["one name"]);
    lesson().run(&["--listen", "0"]).failure(2, &["serve"]);
}

#[test]
fn a_key_that_cannot_be_read_does_not_start_a_server_with_no_key() {
    let lesson = lesson().file(".env", "MCP_API_KEY=a long random text");
    lesson.run(&["serve", "--only", "search_notes"]).failure(1, &[".env, line 1", "quotes"]);
}

#[test]
fn your_files_and_credits_are_not_put_on_a_port_with_no_key() {
    let lesson = lesson().file("n.csv", "topic,note\npay,Secret.");
    for flags in [&["--notes", "n.csv"][..], &["--live", "--only", "web_search"]] {
        let outcome = lesson.run(&[&["serve", "--listen", "0"], flags].concat());
        outcome.failure(2, &["Set MCP_API_KEY"]);
    }
}
