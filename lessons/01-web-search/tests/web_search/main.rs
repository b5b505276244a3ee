//! Lesson 1's binary, against a stand-in for Tavily on loopback.

mod by_hand;

use serde_json::{Value, json};
use testkit::{Lesson, Reply, Server, expect_contains, expect_lacks};

fn lesson(tavily: &Server) -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_web-search")).env("TAVILY_BASE_URL", tavily.url())
}

fn finding(results: Value) -> Server {
    Server::start([Reply::json(&json!({"results": results, "response_time": "0.9"}))])
}

#[test]
fn arguments_are_brought_within_tavilys_limits() {
    let long = "wörd ".repeat(400);
    for (arguments, field, sent) in [
        (json!({"query": "x", "max_results": "5"}), "max_results", json!(5)),
        (json!({"query": "x", "max_results": 2.0}), "max_results", json!(2)),
        (json!({"query": "x", "max_results": -1}), "max_results", json!(1)),
        (json!({"query": "x", "max_results": 0}), "max_results", json!(1)),
        (json!({"query": "x", "max_results": 10}), "max_results", json!(5)),
        (json!({"query": "x", "topic": null}), "topic", json!("general")),
        (json!({"query": "x", "topic": "sports"}), "topic", json!("news")),
        (json!({"query": long}), "query", json!("wörd ".repeat(80).trim())),
    ] {
        let tavily = finding(json!([]));
        let outcome =
            lesson(&tavily).run(&["--live", "--call", "web_search", &arguments.to_string()]);
        expect_contains("the result", "No web results", outcome.success());
        assert_eq!(tavily.requests()[0].body[field], sent);
    }
}

#[test]
fn with_no_key_it_is_keyless_and_says_so() {
    let tavily = finding(json!([]));
    expect_contains("the notice", "keyless", &lesson(&tavily).run(&["--live", "q"]).stderr);
    let request = &tavily.requests()[0];
    assert_eq!((&*request.path, &*request.headers["x-tavily-access-mode"]), ("/search", "keyless"));
    assert_eq!(request.body, json!({"query": "q", "topic": "general", "max_results": 5}));
    assert!(!request.headers.contains_key("authorization"));
}

#[test]
fn dot_env_is_read_however_it_was_saved() {
    let utf16 =
        "\u{feff}TAVILY_API_KEY=tvly-k\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "START=tvly\nTAVILY_API_KEY=${START}-k",
        "\u{feff}TAVILY_API_KEY=tvly-k\r\n",
        "# Mine\n\nexport tavily_api_key = \"tvly-k\" # the free one",
        "TAVILY_API_KEY=\nTAVILY_API_KEY=old\rTAVILY_API_KEY='tvly-k'\nTAVILY_API_KEY=",
    ];
    let another_programs =
        b"GREETING=hello world\n# caf\xe9\nPEM=\"a\nb\"\nTAVILY_API_KEY=tvly-k".into();
    for saved in texts.map(Vec::from).into_iter().chain([utf16, another_programs]) {
        let tavily = finding(json!([]));
        lesson(&tavily).file(".env", saved).run(&["--live", "q"]).success();
        assert_eq!(tavily.requests()[0].headers["authorization"], "Bearer tvly-k");
    }
    let broken = lesson(&finding(json!([]))).file(".env", "\nTAVILY_API_KEY: tvly-k").run(&[]);
    broken.failure(1, &[".env, line 2", "NAME=value"]);
    expect_lacks("the error", "tvly-k", &broken.stderr);
}

#[test]
fn a_broken_hit_spares_the_others_and_escape_codes_are_shown() {
    let tavily = finding(
        json!([null, {"title": "No url", "content": "a"}, {"url": "https://example.com", "title": "\u{1b}[2Jb\r"}]),
    );
    let outcome = lesson(&tavily).run(&["--live", "q"]);
    assert_eq!(outcome.success(), "No url\na\n\n\\u001b[2Jb\nhttps://example.com\n");
}

#[test]
fn a_refusal_is_not_retried_and_says_what_to_do() {
    for (status, advice) in
        [(401, "Fix TAVILY_API_KEY"), (432, "allowance is spent"), (433, "allowance is spent")]
    {
        let tavily = Server::start([Reply::status(status, json!({"detail": {"error": "No."}}))]);
        lesson(&tavily)
            .env("TAVILY_API_KEY", "tvly-k")
            .run(&["--live", "q"])
            .failure(1, &["No.", advice]);
        assert_eq!(tavily.requests().len(), 1);
    }
}

#[test]
fn without_live_nothing_is_sent_and_only_the_scripted_query_is_answered() {
    let tavily = finding(json!([]));
    let outcome = lesson(&tavily).env("TAVILY_API_KEY", "tvly-k").run(&["hotels in Rome"]);
    outcome.failure(1, &["things to do in Paris", "hotels in Rome", "--live"]);
    assert_eq!((outcome.stdout.as_str(), tavily.requests().len()), ("", 0));
}

#[test]
fn a_player_searches_the_real_service_under_live() {
    let tavily = finding(json!([{"title": "Rome", "url": "https://example.com/rome"}]));
    let typed = "web_search {\"query\": \"hotels in Rome\"}\nStay in Rome.\n";
    let outcome = lesson(&tavily).run_typing(&["--play", "--live", "Where?"], typed);
    expect_contains("the output", "│ Stay in Rome.", outcome.success());
    expect_contains("what the player reads", "https://example.com/rome", &outcome.stderr);
    assert_eq!(tavily.requests()[0].body["query"], "hotels in Rome");
}
