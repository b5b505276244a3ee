//! Streamed replies, through real HTTP on loopback.

use std::time::Duration;

use agent_loop::{Agent, Error, Model, Run};
use agent_tools::http::{Http, Key};
use serde_json::{Value, json};
use testkit::{
    Reply, Server,
    chat::{self, delta, stream, streamed_answer},
};

use crate::{Log, expect_error, watched};

const SECRET: &str = "a-secret-for-this-test";

async fn run_on(http: Http, server: &Server) -> (Result<Run, Error>, Log) {
    let model = Model::at(&http, server.url(), "m").with_key(Key::new("KEY", SECRET));
    let ping =
        agent_tools::Tool::from_schema("ping", "", json!({}), async |it, _| Ok(it.to_string()));
    let (agent, events) = watched(Agent::new(model.with_streaming(), "", [ping]));
    (agent.run("Go.").await, events)
}

async fn run(replies: impl IntoIterator<Item = Reply>) -> (Result<Run, Error>, Log) {
    run_on(Http::live(), &Server::start(replies)).await
}

fn text(piece: &str) -> String {
    delta(json!({"content": piece}))
}

fn call(piece: Value) -> String {
    delta(json!({"tool_calls": [piece]}))
}

#[tokio::test]
async fn text_and_calls_come_as_events_across_tool_turns() {
    let ping = call(json!({"id": "a", "function": {"name": "ping", "arguments": "{}"}}));
    let (run, events) = run([stream([text("Wait."), ping]), streamed_answer(&["Done."])]).await;
    assert_eq!(run.unwrap().answer(), Some("Done."));
    assert_eq!(events.lines(), ["text Wait.", "calling ping", "called ping", "text Done."]);
}

#[tokio::test]
async fn calls_are_told_apart_however_a_server_numbers_them() {
    let whole = |n: u8| json!({"name": "ping", "arguments": json!({"n": n}).to_string()});
    let start =
        |index: u8| json!({"index": index, "function": {"name": "ping", "arguments": "{\"n\":"}});
    let end = |index: u8| json!({"index": index, "function": {"arguments": format!("{index}}}")}});
    for pieces in [
        vec![
            json!({"index": 0, "id": "a", "function": whole(1)}),
            json!({"index": 0, "id": "b", "function": whole(2)}),
        ],
        vec![
            json!({"id": "", "function": whole(1)}),
            json!({"extra_content": {"s": 1}}),
            json!({"id": "", "function": whole(2)}),
        ],
        vec![start(1), start(2), end(1), end(2)],
    ] {
        let (run, _) = run([stream(pieces.into_iter().map(call)), chat::answer("Done.")]).await;
        let results = Vec::from_iter(run.unwrap().tool_calls.iter().map(|called| called.text()));
        assert_eq!(results, [r#"{"n":1}"#, r#"{"n":2}"#]);
    }
}

#[tokio::test]
async fn neither_a_key_nor_thinking_is_shown_however_it_is_cut_up() {
    let said = format!("<think>Hm.</think> It is {SECRET}, a-sec");
    let pieces: Vec<String> = said.chars().map(|c| text(&c.to_string())).collect();
    let (run, events) = run([stream(pieces)]).await;
    assert_eq!(events.text(), "It is [KEY], a-sec");
    assert_eq!(run.unwrap().answer(), Some("It is [KEY], a-sec"));
}

#[tokio::test]
async fn a_stream_that_breaks_off_is_no_answer_and_is_retried_only_if_nothing_was_shown() {
    let ends = |pieces: &[String]| Reply::Stream(pieces.into(), Duration::ZERO);
    let busy = format!("data: {}\n\n", json!({"error": {"code": 503, "message": "Overloaded"}}));
    for (reply, error) in [
        (ends(&[text("Half")]), "broke off"),
        (ends(&[text("Half"), busy.clone()]), "Overloaded"),
        (stream([text("Half"), "data: {\"cho\n\n".into(), text(" more")]), "not JSON"),
    ] {
        let server = Server::start([reply, chat::answer("Whole.")]);
        let (run, events) = run_on(Http::live(), &server).await;
        expect_error(run, error);
        assert_eq!((events.text().as_str(), server.requests().len()), ("Half", 1));
    }
    for reply in [ends(&[call(json!({"function": {"name": "ping"}}))]), ends(&[busy])] {
        let (run, events) = run([reply, chat::answer("Whole.")]).await;
        assert_eq!(
            (run.unwrap().tool_calls.len(), events.lines()),
            (0, vec!["text Whole.".into()])
        );
    }
}

#[tokio::test]
async fn the_time_out_is_on_silence_and_the_size_is_capped() {
    let http = || Http::live().with_timeout(Duration::from_secs(2));
    let pieces = [vec![text("a"); 30], vec!["data: [DONE]\n\n".into()]].concat();
    let slow = Server::start([Reply::Stream(pieces, Duration::from_millis(100))]);
    let silent = Server::start([Reply::Stall(text("Half"))]);
    let (slow, silent) = tokio::join!(run_on(http(), &slow), run_on(http(), &silent));
    assert_eq!(slow.0.unwrap().answer().unwrap().len(), 30);
    expect_error(silent.0, "within 2 s");
    expect_error(run([Reply::EndlessStream]).await.0, "64 MiB");
}
