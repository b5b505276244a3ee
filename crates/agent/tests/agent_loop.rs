//! The loop, against a model on loopback that does its worst.

use std::{collections::HashSet, sync::LazyLock, time::Duration};

use agent_loop::{Agent, Budget, Limit, Model, Stop};
use agent_tools::{http::Http, tool};
use serde_json::{Value, json};
use testkit::{
    Reply, Server, any_json, chat,
    proptest::{collection::vec, prelude::*, sample::select},
};
use tokio::sync::Barrier;

/// Wait until another call is running too.
#[tool]
async fn meet(
    #[state] barrier: &Barrier,
    /// What to say then.
    word: String,
) -> String {
    barrier.wait().await;
    word
}

/// Go wrong.
#[tool]
fn fail(
    /// How.
    how: Option<String>,
) -> Result<&'static str, &'static str> {
    match how.as_deref() {
        Some("panic") => panic!("on purpose"),

        Some("silently") => Ok(""),
        _ => Err("it broke"),
    }
}

/// Never finish.
#[tool]
async fn hang() -> String {
    std::future::pending().await
}

fn agent(http: &Http, server: &Server) -> Agent {
    let tools = [meet(Barrier::new(2)), fail(), hang().with_time_limit(Duration::from_millis(1))];
    Agent::new(Model::at(http, server.url(), "m"), "Help.", tools)
}

#[tokio::test]
async fn one_turns_calls_run_together_and_no_failure_ends_the_run() {
    let calls = chat::calls(&[
        ("hang", json!({})),
        ("meet", json!({"word": "first"})),
        ("fail", json!({"how": "panic"})),
        ("fail", json!({})),
        ("fail", json!({"how": "silently"})),
        ("meet", json!({"word": "second"})),
    ]);
    let server = Server::start([calls, chat::answer("Done.")]);
    let run = agent(&Http::live(), &server).run("Go.").await.unwrap();

    assert_eq!(run.answer(), Some("Done."));
    assert_eq!(
        server.requests()[1].said_by("tool"),
        [
            "Error: the tool did not finish in time. Try again, or go on without it.",
            "first",
            "Error: the tool crashed. Go on without it.",
            "Error: it broke",
            "The tool returned nothing.",
            "second",
        ]
    );
}

#[tokio::test]
async fn the_time_limit_stops_a_tool_that_would_wait_for_ever() {
    let server = Server::start([chat::call("meet", json!({"word": "alone"}))]);
    let budget = Budget { time: Duration::from_millis(500), ..Budget::default() };
    let run = agent(&Http::live(), &server).with_budget(budget).run("Go.").await.unwrap();
    assert_eq!((run.answer(), &run.stop), (None, &Stop::Spent(Limit::Time)));
}

const WORDS: &[&str] = &[
    "",
    "a",
    "call_1",
    "call_2",
    "fail",
    "no such",
    "how",
    "{}",
    "{\"how\": ",
    "null",
    "name",
    "text",
];

fn any_reply() -> impl Strategy<Value = Reply> {
    let any = || any_json(WORDS);
    let call = (any(), any(), any())
        .prop_map(|(id, name, arguments)| json!({"id": id, "function": {"name": name, "arguments": arguments}}));
    let finish = select(&["stop", "length", "tool_calls", "MALFORMED_FUNCTION_CALL"][..]);
    let completion = (any(), vec(prop_oneof![4 => call, 1 => any()], 0..4), finish, any()).prop_map(|(content, calls, finish, count)| {
        let choice = json!({"message": {"content": content, "tool_calls": calls}, "finish_reason": finish});
        Reply::json(&json!({"choices": [choice], "usage": {"completion_tokens": count}}))
    });
    prop_oneof![
        8 => completion,
        1 => any().prop_map(|text| Reply::status(400, json!({"error": {"code": "tool_use_failed", "failed_generation": text}}))),
        1 => any().prop_map(|choices| Reply::json(&json!({"choices": choices}))),
    ]
}

/// What the strictest of the providers demand of a conversation.
fn assert_valid(messages: &[Value]) {
    let (mut unanswered, mut ids) = (Vec::new(), HashSet::new());
    for message in messages {
        let calls = message["tool_calls"].as_array().cloned().unwrap_or_default();
        assert!(
            message["content"].as_str().is_some_and(|text| !text.is_empty()) || !calls.is_empty(),
            "{message}"
        );
        if message["role"] == "tool" {
            assert_eq!(Some(&message["tool_call_id"]), unanswered.pop().as_ref());
            continue;
        }
        assert!(unanswered.is_empty());
        for call in calls.iter().rev() {
            let [id, name, arguments] =
                [&call["id"], &call["function"]["name"], &call["function"]["arguments"]]
                    .map(|text| text.as_str().unwrap());
            assert!(!id.is_empty() && ids.insert(id.to_owned()), "{call}");
            assert!(
                (1..=64).contains(&name.len())
                    && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)),
                "{call}"
            );
            assert!(arguments.parse::<Value>().unwrap().is_object());
            unanswered.push(call["id"].clone());
        }
    }
    assert!(unanswered.is_empty() && messages.last().unwrap()["role"] != "assistant");
}

proptest! {
    #![proptest_config(testkit::seeded(100))]

    #[test]
    fn whatever_the_model_does_every_request_has_a_valid_history(replies in vec(any_reply(), 1..5)) {
        static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());
        static HTTP: LazyLock<Http> = LazyLock::new(Http::live);
        let server = Server::start(replies);
        let agent = agent(&HTTP, &server).with_budget(Budget { tool_calls: 8, ..Budget::default() });

        let outcome = RUNTIME.block_on(async { agent.follow_up(agent.run("Go.").await?, "Go on.").await });
        if let Ok(run) = outcome {
            prop_assert!(run.answer() != Some("") && run.spent.steps <= 8 && run.tool_calls.len() <= 8);
        }
        for request in server.requests() {
            assert_valid(request.body["messages"].as_array().unwrap());
        }
    }
}
