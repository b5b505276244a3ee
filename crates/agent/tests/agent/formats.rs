//! The three wire formats, on scripted replies that follow the vendors' SDKs.

use std::time::Duration;

use agent_loop::{
    Agent, Api, Cause, Error, Flow, Hook, Message, Model, Provider, Run, Turn, async_trait,
    keep_within,
};
use agent_tools::http::{Http, Key, RefusalKind, Tape};
use serde_json::{Value, json};
use testkit::{Reply, Server, chat, expect_contains, expect_lacks, tempfile::tempdir};

use crate::{APIS, look, model_at, reload, watched};

fn looking() -> Server {
    Server::model([chat::call("look", json!({})), chat::answer("A bell.")])
}

fn last_request(server: &Server) -> String {
    server.requests().pop().unwrap().body.to_string()
}

fn events(events: Value) -> Reply {
    let events = events
        .as_array()
        .unwrap()
        .iter()
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()));
    Reply::Stream(events.collect(), Duration::ZERO)
}

#[tokio::test]
async fn reasoning_goes_back_only_to_its_model_and_any_other_can_go_on() {
    for (api, is_streamed) in APIS.into_iter().flat_map(|api| [(api, false), (api, true)]) {
        let server = looking();
        let model = model_at(&server, api);
        let model = if is_streamed { model.with_streaming() } else { model };
        let run = Agent::new(model.clone(), "Help.", [look()]).run("What?").await.unwrap();
        let thoughts_sent = async |model, server| {
            let agent = Agent::new(model, "Help.", [look()]).with_view(keep_within(1_000));
            agent.say(&mut reload(&run), "Sure?").await.unwrap();
            let sent = last_request(server);
            assert_eq!((sent.matches("A bell.").count(), sent.matches("id0_1").count()), (2, 2));
            sent.matches("thought-").count()
        };
        assert_eq!(thoughts_sent(model.clone(), &server).await, 2, "{api:?}");
        assert_eq!(thoughts_sent(model.with_name("another"), &server).await, 0);
        let elsewhere = Server::model([chat::answer("Yes.")]);
        for other in APIS {
            assert_eq!(thoughts_sent(model_at(&elsewhere, other), &elsewhere).await, 0);
        }
    }
}

struct Redact;

#[async_trait]
impl Hook for Redact {
    async fn before_request(
        &self,
        _: &mut Turn<'_>,
        sent: &mut Vec<Message>,
    ) -> Result<Flow, Error> {
        for message in sent {
            if let Message::Assistant(text, _) = message {
                *text = text.replace("1234", "****");
            }
        }
        Ok(Flow::Pass)
    }

    async fn before_answer(&self, _: &mut Turn<'_>, answer: &mut String) -> Result<Flow, Error> {
        *answer = answer.replace("5678", "****");
        Ok(Flow::Pass)
    }
}

#[tokio::test]
async fn what_a_hook_takes_out_does_not_come_back_with_the_reasoning() {
    for api in APIS {
        let server = Server::model(["1234", "5678", "Bye."].map(chat::answer));
        let agent = Agent::new(model_at(&server, api), "", []).with_hook(Redact);
        let mut run = Run::new("");
        for question in ["One?", "Two?", "Three?"] {
            agent.say(&mut run, question).await.unwrap();
        }
        expect_lacks("the request", "1234", &last_request(&server));
        expect_lacks("the run", "5678", &json!(run.messages).to_string());
    }
}

#[tokio::test]
async fn a_recording_in_any_format_replays_to_a_model_in_any_other() {
    for api in APIS {
        let (folder, server) = (tempdir().unwrap(), looking());
        let path = folder.path().join("run.json");
        let run = async |http: &Http, api| {
            let model = Model::at(http, server.url(), "m").with_api(api).with_streaming();
            let run = Agent::new(model, "", [look()]).run("What?").await.unwrap();
            assert_eq!((run.answer(), run.calls_to("look")), (Some("A bell."), 1));
            http.finish().unwrap();
        };
        run(&Http::record(&path).unwrap(), api).await;
        let tape = Tape::parse(&std::fs::read_to_string(path).unwrap()).unwrap();
        for other in APIS {
            run(&Http::replay(tape.clone()), other).await;
        }
        assert_eq!(server.requests().len(), 2);
    }
}

#[tokio::test]
async fn each_provider_is_sent_its_key_its_way_and_the_key_is_never_shown() {
    const KEY: &str = "a-secret-for-this-test";
    let ask = async |provider| {
        let server = Server::start([crate::refusal(401, &format!("{KEY} is wrong"))]);
        let model = Model::new(&Http::live(), provider).with_base_url(server.url());
        let agent = Agent::new(model.with_key(Key::new("KEY", KEY)), "Help.", []);
        crate::expect_error(agent.run("Go.").await, "[KEY] is wrong");
        server.requests().remove(0)
    };
    let openai = ask(Provider::OpenAi).await;
    openai.expect("responses", &[r#""store":false"#, "reasoning.encrypted_content"]);
    assert_eq!(openai.headers["authorization"], format!("Bearer {KEY}"));

    let anthropic = ask(Provider::Anthropic).await;
    let header = |name| anthropic.headers.get(name).map(String::as_str);
    assert_eq!(
        ["x-api-key", "anthropic-version", "authorization"].map(header),
        [Some(KEY), Some("2023-06-01"), None]
    );
    for marked in [&anthropic.body, &anthropic.body["system"][0]] {
        assert_eq!(marked["cache_control"], json!({"type": "ephemeral"}));
    }
}

#[tokio::test]
async fn thinking_that_is_streamed_between_calls_goes_back_in_its_place() {
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta =
        |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let call = |id| json!({"type": "tool_use", "id": id, "name": "look", "input": {}});
    let redacted = json!({"type": "redacted_thinking", "data": "xyz"});
    let usage = json!({"input_tokens": 3, "cache_read_input_tokens": 40, "output_tokens": 1});
    let reply = events(json!([
        {"type": "message_start", "message": {"usage": usage}},
        start(0, json!({"type": "thinking", "thinking": ""})),
        delta(0, json!({"thinking": "Let "})),
        delta(0, json!({"thinking": "me."})),
        delta(0, json!({"signature": "abc"})),
        start(1, json!({"type": "text", "text": ""})),
        start(2, call("a")),
        delta(2, json!({"partial_json": ""})),
        start(3, redacted.clone()),
        start(4, call("b")),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"input_tokens": null, "output_tokens": 9}},
        {"type": "message_stop"},
    ]));
    let server = Server::start([reply, Reply::json(&json!({"content": [], "usage": usage}))]);
    let (agent, shown) =
        watched(Agent::new(model_at(&server, Api::Messages).with_streaming(), "", [look()]));
    let usage = agent.run("Go.").await.unwrap().spent.usage;
    assert_eq!((usage.prompt_tokens, usage.cached_tokens, usage.completion_tokens), (86, 80, 10));
    assert_eq!(shown.text(), "");
    let thinking = json!({"type": "thinking", "thinking": "Let me.", "signature": "abc"});
    assert_eq!(
        server.requests()[1].body["messages"][1]["content"],
        json!([thinking, call("a"), redacted, call("b")])
    );
}

/// How a run ends on `reply`: its stop and answer, or the kind of its error.
async fn outcome(api: Api, reply: Reply) -> String {
    let model = model_at(&Server::start([reply]), api).with_retries(0).with_streaming();
    match Agent::new(model, "", [look()]).run("Go.").await {
        Ok(run) => {
            format!("{} {:?}, {} calls", run.stop.code(), run.answer(), run.tool_calls.len())
        }
        Err(Error { cause: Cause::Model(error), .. }) => error
            .refusal_kind()
            .as_ref()
            .map_or(error.to_string(), |kind: &RefusalKind| format!("{kind:?}")),
        Err(error) => panic!("{error}"),
    }
}

#[tokio::test]
async fn every_way_in_which_a_message_can_end() {
    let ending = |reason| {
        let call = json!({"type": "tool_use", "id": "a", "name": "look", "input": {}});
        let last = if reason == "refusal" { call } else { json!({"type": "thinking"}) };
        Reply::json(
            &json!({"content": [{"type": "text", "text": "So"}, last], "stop_reason": reason}),
        )
    };
    let error =
        |kind, message| json!({"type": "error", "error": {"type": kind, "message": message}});
    for (reply, expected) in [
        (ending("max_tokens"), "cut_off None, 0 calls"),
        (ending("model_context_window_exceeded"), "cut_off None, 0 calls"),
        (ending("refusal"), "filtered None, 0 calls"),
        (events(json!([{"type": "ping"}, error("overloaded_error", "Overloaded")])), "Busy"),
        (events(json!([{"type": "message_start", "message": {}}])), "ended early"),
        (Reply::status(429, error("rate_limit_error", "Slow down")), "RateLimit"),
        (Reply::status(400, error("invalid_request_error", "prompt is too long: 9 > 8")), "TooBig"),
    ] {
        expect_contains("the outcome", expected, &outcome(Api::Messages, reply).await);
    }
}

#[tokio::test]
async fn every_way_in_which_a_response_can_end() {
    let said =
        |phase, text| json!({"type": "message", "phase": phase, "content": [{"text": text}]});
    let response = |status, more: Value| {
        let mut response = json!({"status": status, "output": [said("final_answer", "So")]});
        response.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        events(json!([{"type": format!("response.{status}"), "response": response}]))
    };
    let both = json!([said("commentary", "Looking."), said("final_answer", "A bell.")]);
    let only_streamed = json!([
        {"type": "response.output_item.done", "item": said("final_answer", "Hi.")},
        {"type": "response.completed", "response": {"output": []}},
    ]);
    for (reply, expected) in [
        (response("completed", json!({"output": both})), r#"Some("A bell.")"#),
        (events(only_streamed), r#"Some("Hi.")"#),
        (response("completed", json!({"usage": {"output_tokens": 16_384}})), "cut_off None"),
        (
            response("incomplete", json!({"incomplete_details": {"reason": "content_filter"}})),
            "filtered None",
        ),
        (
            response("incomplete", json!({"incomplete_details": {"reason": "max_messages"}})),
            "cut_off None",
        ),
        (response("failed", json!({"error": {"code": "server_error"}})), "Busy"),
        (response("failed", json!({"error": {"code": "context_length_exceeded"}})), "TooBig"),
        (Reply::json(&json!({"status": "cancelled", "output": both})), "Unfinished"),
        (events(json!([{"type": "error", "code": "rate_limit_exceeded"}])), "RateLimit"),
        (events(json!([{"type": "response.output_text.delta", "delta": "So"}])), "broke off"),
    ] {
        expect_contains("the outcome", expected, &outcome(Api::Responses, reply).await);
    }
}

#[tokio::test]
async fn a_history_that_anthropic_would_refuse_is_made_valid() {
    let (server, mut run) = (looking(), Run::new(" "));
    let mut call = agent_loop::ToolCall::new("look up", "{");
    call.id = "functions.look:0".into();
    run.messages.extend([
        Message::User("".into()),
        Message::Assistant("".into(), vec![]),
        Message::User("Go.".into()),
        Message::Assistant(" ".into(), vec![call.clone()]),
        Message::Tool(call.id, "Error.".into()),
    ]);
    Agent::new(model_at(&server, Api::Messages), " ", [look()]).resume(&mut run).await.unwrap();
    let body = server.requests().remove(0).body;
    let text = |text| json!({"type": "text", "text": text});
    let id = body["messages"][1]["content"][0]["id"].as_str().unwrap();
    assert!(id.starts_with("call_") && body.get("system").is_none());
    assert_eq!(
        body["messages"],
        json!([
            {"role": "user", "content": [text("(No text.)"), text("Go.")]},
            {"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": "look_up", "input": {}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": [text("Error.")]}]},
        ])
    );
}
