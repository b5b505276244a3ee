//! `doctor`, with every service on loopback.

use serde_json::json;
use testkit::{Lesson, Reply, Server, chat, expect_contains, expect_lacks};

const KEY: &str = "a-secret-for-this-test";

fn doctor(tavily: &Server) -> Lesson {
    let settings =
        format!("GROQ_API_KEY={KEY}\nTAVILY_API_KEY={KEY}\nTAVILY_BASE_URL={}", tavily.url());
    testkit::lesson(env!("CARGO_BIN_EXE_doctor")).file(".env", settings)
}

#[test]
fn without_live_it_sends_nothing_and_shows_no_value() {
    let tavily = Server::start([Reply::HangUp]);
    let outcome = doctor(&tavily).run(&[]);
    expect_contains("the report", "GROQ_API_KEY       set", outcome.success());
    expect_contains("the report", "GEMINI_API_KEY     not set", outcome.success());
    expect_lacks("the report", KEY, outcome.success());
    assert_eq!(tavily.requests().len(), 0);
}

#[test]
fn live_reports_a_retired_model_and_a_refused_key() {
    let groq =
        Server::start([Reply::status(400, json!({"error": {"code": "model_decommissioned"}}))]);
    let tavily = Server::start([Reply::status(
        401,
        json!({"detail": {"error": format!("{KEY} is wrong")}}),
    )]);
    let outcome = doctor(&tavily).run_live(&groq, &["--provider", "groq"]);
    outcome.failure(1, &["2 of the requests failed"]);
    expect_contains("the report", "\"m\" is unknown or retired", &outcome.stdout);
    expect_contains("the report", "Fix TAVILY_API_KEY", &outcome.stdout);
    expect_lacks("the report", KEY, &outcome.stdout);
}

#[test]
fn live_passes_when_each_service_answers() {
    let groq = Server::start([chat::call("ping", json!({}))]);
    let tavily = Server::start([Reply::json(&json!({"results": []}))]);
    let outcome = doctor(&tavily).run_live(&groq, &["--provider", "groq"]);
    assert_eq!(outcome.success().matches("\nok  ").count(), 2);
    assert_eq!(groq.requests().len(), 1);
}

#[test]
fn ok_means_that_a_request_with_a_tool_was_answered() {
    let tavily = Server::start([Reply::json(&json!({"results": []}))]);
    let toolless = Server::answering(|request| match request.body.get("tools") {
        Some(_) => Reply::status(400, json!({"error": {"message": "m does not support tools"}})),
        None => chat::answer("OK"),
    });
    let cut_off = Server::start([chat::completion(json!({"content": ""}), "length")]);
    let fine = Server::start([chat::answer("OK")]);
    for (server, flags) in [(toolless, &[][..]), (cut_off, &[]), (fine, &["--max-tokens", "1"])] {
        doctor(&tavily).run_live(&server, flags).failure(1, &["1 of the requests failed"]);
    }
}

#[test]
fn live_speaks_each_providers_format() {
    let tavily = Server::start([Reply::json(&json!({"results": []}))]);
    let doctor = doctor(&tavily).env("ANTHROPIC_API_KEY", KEY).env("OPENAI_API_KEY", KEY);
    for (flags, api) in [
        (&["--provider", "anthropic"][..], "messages"),
        (&["--provider", "openai", "--api", "responses"], "responses"),
        (&["--provider", "openai"], "chat"),
    ] {
        let server = Server::model([chat::call("ping", json!({}))]);
        doctor.run_live(&server, flags).success();
        server.requests()[0].expect(api, &["ping"]);
    }
}
