//! What counts as an answer, and what other servers need in a request.

use agent_loop::{Agent, Budget, Finish, Model, ToolChoice};
use agent_tools::http::{Http, Tape};
use serde_json::{Value, json};
use testkit::{Reply, Server, chat, tempfile::tempdir};

use crate::{Log, expect_error, pay, script};

async fn answer_to(text: &str) -> Option<String> {
    let agent = Agent::new(script([agent_loop::Reply::text(text)]), "", [pay(Log::default())]);
    let run = agent.with_budget(Budget { steps: 1, ..Budget::default() }).run("Go.").await;
    run.unwrap().answer().map(str::to_owned)
}

#[tokio::test]
async fn a_call_in_any_markup_is_no_answer() {
    for text in [
        r#"[TOOL_CALLS]pay[ARGS]{"amount": 1}"#,
        r#"[TOOL_CALLS]browse{"url": "x"}"#,
        r#"[TOOL_CALLS] [{"name": "browse"}]"#,
        "Sure.\n<tool_call>\npay\n<arg_key>amount</arg_key>",
        "<tool_call>\n<function=browse>",
        "<|python_tag|>pay.call(amount=1)",
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>pay",
        "<|tool_call_begin|>functions.pay:0",
        "<function_calls>\n<invoke name=\"pay\">",
        "commentary to=functions.pay json",
        "[pay(amount=1)]",
        r#"{"name": "browse", "arguments": {"url": "x"}}"#,
        r#"{"name": "send", "parameters": {"amount": 1}}"#,
    ] {
        assert_eq!(answer_to(text).await, None, "{text}");
    }
}

#[tokio::test]
async fn data_and_prose_that_only_look_like_markup_are_answers() {
    for text in [
        r#"{"name":"Kettle","parameters":{"watts":2000}}"#,
        r#"[{"name": "ls", "arguments": ["-l"]}]"#,
        "Qwen wraps each call in <tool_call> tags, and Mistral starts with [TOOL_CALLS].",
        "They go between <tool_call></tool_call>, as in `<function=pay>`.",
        "Thinking ends with `</think>`.",
        "It goes between <think> and </think> tags.",
    ] {
        assert_eq!(answer_to(text).await.as_deref(), Some(text));
    }
}

#[tokio::test]
async fn only_what_follows_the_thinking_is_the_answer() {
    for thinking in ["Let me see.\n</think>\n\n", "Hm.</think>", "[THINK]Hm.[/THINK]"] {
        assert_eq!(answer_to(&format!("{thinking}Wax.")).await.as_deref(), Some("Wax."));
    }
    assert_eq!(answer_to("<think>Hm, and").await, None);
}

fn refusal(status: u16, error: Value) -> Reply {
    Reply::status(status, json!({"error": error}))
}

#[tokio::test]
async fn errors_that_are_the_models_doing_do_not_fail_the_run() {
    let unparsed = refusal(400, json!({"code": "output_parse_failed", "failed_generation": "Hm"}));
    let short =
        json!({"message": "Could not finish: max_tokens or model output limit was reached."});
    for (reply, stop) in [
        (unparsed, "answered"),
        (refusal(400, short), "cut_off"),
        (chat::completion(json!({"content": "Half"}), "model_length"), "cut_off"),
    ] {
        let server = Server::start([reply, chat::answer("Done.")]);
        let agent = Agent::new(Model::at(&Http::live(), server.url(), "m"), "", []);
        assert_eq!(agent.run("Go.").await.unwrap().stop.code(), stop);
    }
}

#[tokio::test]
async fn a_model_that_may_not_call_is_not_told_to_call_again() {
    let called_anyway = refusal(400, json!({"code": "tool_use_failed"}));
    let server = Server::start([called_anyway, chat::answer("Done.")]);
    let agent = Agent::new(Model::at(&Http::live(), server.url(), "m"), "", [pay(Log::default())]);
    agent.with_tool_choice(ToolChoice::None).run("Go.").await.unwrap();
    testkit::expect_contains(
        "the advice",
        "no tool can be",
        server.requests()[1].said_by("user")[1],
    );
}

#[tokio::test]
async fn a_call_is_demanded_only_until_the_turn_has_had_one() {
    let server = Server::start([chat::call("pay", json!({})), chat::answer("Done.")]);
    let model = Model::at(&Http::live(), server.url(), "m");
    let model = model.with_extra(serde_json::from_str(r#"{"max_tokens": null}"#).unwrap());
    let agent = Agent::new(model, "", [pay(Log::default())]);
    let choosing = |name: &str| agent.clone().with_tool_choice(ToolChoice::Tool(name.into()));
    expect_error(choosing("other").run("Go.").await, "not among its tools");

    choosing("pay").run("Go.").await.unwrap();
    let [first, second] = &server.requests()[..] else { panic!("two requests") };
    assert_eq!(first.body["tool_choice"]["function"]["name"], "pay");
    assert_eq!(
        Vec::from_iter(second.body.as_object().unwrap().keys()),
        ["model", "messages", "tools"]
    );
}

#[tokio::test]
async fn any_back_end_can_be_recorded_and_then_replayed_without_it() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("run.json");
    let mut garbled = agent_loop::Reply::text("<tool_");
    garbled.finish = Finish::BadCall("Its JSON broke off".into());
    let model =
        script([garbled, agent_loop::Reply::call("pay", "{"), agent_loop::Reply::text("No.")]);
    let run = async |model| Agent::new(model, "", [pay(Log::default())]).run("Go.").await.unwrap();
    let live = run(model.recorded_by(&Http::record(&path).unwrap())).await;

    let http = Http::replay(Tape::parse(&std::fs::read_to_string(path).unwrap()).unwrap());
    assert_eq!(run(Model::at(&http, "", "m")).await.messages, live.messages);
    http.finish().unwrap();
}

#[tokio::test]
async fn a_spare_that_is_on_no_server_is_recorded_too() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("run.json");
    let http = Http::record(&path).unwrap();
    let busy = testkit::Server::start([testkit::Reply::status(503, "Busy.")]);
    let spare = script([agent_loop::Reply::text("From the spare.")]);
    let model = Model::at(&http, busy.url(), "m").or(spare).recorded_by(&http);
    Agent::new(model, "", []).run("Go.").await.unwrap();
    assert!(std::fs::read_to_string(path).unwrap().contains("From the spare."));
}
