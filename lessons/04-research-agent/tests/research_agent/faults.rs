//! What real models and services do, as lesson 4's binary meets it over HTTP.

use serde_json::{Value, json};
use testkit::{Outcome, Reply, Request, Server, chat, expect_contains};

fn run(replies: impl IntoIterator<Item = Reply>, flags: &[&str]) -> (Outcome, Vec<Request>) {
    let server = Server::start(replies);
    let lesson = testkit::lesson(env!("CARGO_BIN_EXE_research-agent"));
    (lesson.run_live(&server, &[&["Why?"], flags].concat()), server.requests())
}

/// The request that follows `reply`, in a run that goes on to succeed.
fn request_after(reply: Reply) -> Request {
    let (outcome, mut requests) = run([reply, chat::answer("Because.")], &[]);
    expect_contains("the output", "\n\n│ Because.\n\n", outcome.success());
    requests.remove(1)
}

fn call(id: &str, name: &str, arguments: Value) -> Value {
    json!({"id": id, "function": {"name": name, "arguments": arguments}})
}

fn search() -> Reply {
    chat::call("search_notes", json!({"topic": "chain wax"}))
}

#[test]
fn odd_arguments_are_answered_and_replayed_as_valid_json() {
    for (arguments, replayed, read) in [
        (json!({"topic": "chain wax"}), r#"{"topic":"chain wax"}"#, "Chain wax lasts"),
        (json!("null"), "{}", "\"topic\" is missing"),
        (json!(""), "{}", "\"topic\" is missing"),
        (json!(r#"{"topic": "cha"#), "{}", "not valid JSON"),
        (
            json!(r#"{"topic": "gravel bike"}"#),
            r#"{"topic": "gravel bike"}"#,
            "nearest topics are \"gravel bikes\"",
        ),
    ] {
        let request = request_after(chat::completion(
            json!({"tool_calls": [call("a", "search_notes", arguments)]}),
            "tool_calls",
        ));
        assert_eq!(request.body["messages"][2]["tool_calls"][0]["function"]["arguments"], replayed);
        expect_contains("the result", read, request.said_by("tool")[0]);
    }
    let cut = json!({"tool_calls": [call("a", "search_notes", json!(r#"{"topic": "cha"#))]});
    let request = request_after(chat::completion(cut, "length"));
    expect_contains("the result", "cut off at its limit", request.said_by("tool")[0]);
}

#[test]
fn calls_get_usable_ids_and_only_the_signature_goes_back() {
    let mut signed = call("", "search_notes", json!({"topic": "chain wax"}));
    signed["extra_content"] = json!({"google": {"thought_signature": "abc"}});
    signed["index"] = json!(0);
    let calls = [
        signed,
        call("x", "browse", json!({})),
        call("x", "search_notes", json!({"topic": "gravel bikes"})),
    ];
    let request =
        request_after(chat::completion(json!({"reasoning": "Hm.", "tool_calls": calls}), "stop"));

    let messages = request.body["messages"].as_array().unwrap();
    assert_eq!(Vec::from_iter(messages[2].as_object().unwrap().keys()), ["role", "tool_calls"]);
    let sent = &messages[2]["tool_calls"];
    assert_eq!(
        (&sent[0]["extra_content"], &sent[0]["index"]),
        (&calls[0]["extra_content"], &Value::Null)
    );
    for (index, (id, read)) in
        [("call_1", "Chain wax"), ("x", "The tools are: search_notes"), ("call_3", "Gravel")]
            .iter()
            .enumerate()
    {
        assert_eq!(
            (&sent[index]["id"], &messages[3 + index]["tool_call_id"]),
            (&json!(id), &json!(id))
        );
        expect_contains("the result", read, request.said_by("tool")[index]);
    }
}

#[test]
fn a_call_that_could_not_run_goes_back_to_the_model() {
    let written = r#"{"name": "search_notes", "arguments": {"topic": "wax"}}"#;
    let refused = json!({"error": {"code": "tool_use_failed", "message": "expected string", "failed_generation": written}});
    for (reply, why) in [
        (Reply::status(400, refused), "expected string"),
        (chat::answer(written), "written as text"),
        (chat::answer(&format!("Let me look.\n```json\n{written}\n```")), "written as text"),
        (chat::answer(r#"[{"name": "browse", "parameters": {}}]"#), "written as text"),
        (chat::answer("<function=search_notes>{}</function>"), "written as text"),
        (chat::completion(json!({}), "function_call_filter: MALFORMED_FUNCTION_CALL"), "malformed"),
    ] {
        expect_contains("the correction", why, request_after(reply).said_by("user")[1]);
    }
}

#[test]
fn an_answer_is_printed_without_its_thinking_or_its_escape_codes() {
    for (content, shown) in [
        (json!("<think>Hm.</think>\nWax."), "\n\n│ Wax.\n"),
        (json!([{"type": "text", "text": "Wax."}]), "\n\n│ Wax.\n"),
        (json!("\u{1b}]0;title\u{7}\u{9b}"), "\\u001b]0;title\\u0007\\u009b"),
        (json!("Wax.\n\nSearches: 3"), "\n│ Searches: 3\n\nSearches: 0\n"),
        (json!(r#"Send {"name": "Asha"}."#), r#"Send {"name": "Asha"}."#),
    ] {
        let (outcome, _) =
            run([chat::completion(json!({"content": content}), "stop")], &["--trace"]);
        expect_contains("the output", shown, outcome.success());
        assert!(!outcome.stderr.contains(['\u{1b}', '\u{9b}']));
    }
}

#[test]
fn a_run_without_an_answer_says_why_and_prints_none() {
    let costly = Reply::json(&json!({
        "choices": [{"message": {"tool_calls": [call("a", "search_notes", json!({}))]}}],
        "usage": {"total_tokens": 600},
    }));
    let cut = || chat::completion(json!({"content": "The answer is, ".repeat(6)}), "length");
    for (reply, flags, requests, stop, advice) in [
        (search(), &[][..], 8, "max_steps", "--max-steps"),
        (chat::answer("<tool_call>"), &["--max-steps", "2"], 2, "max_steps", "--max-steps"),
        (search(), &["--max-tool-calls", "2"], 3, "max_tool_calls", "--max-tool-calls"),
        (costly, &["--max-tokens", "1200"], 2, "max_tokens", "--max-tokens"),
        (cut(), &["--max-tokens", "200"], 1, "max_tokens", "--max-tokens"),
        (Reply::Silence, &["--max-seconds", "2"], 1, "max_seconds", "--max-seconds"),
        (cut(), &[], 1, "cut_off", "--max-reply-tokens"),
        (
            chat::completion(json!({"content": "So"}), "content_filter"),
            &[],
            1,
            "filtered",
            "--model",
        ),
        (chat::completion(json!({"content": null}), "stop"), &[], 1, "empty_reply", "--model"),
    ] {
        let (outcome, sent) = run([reply], &[flags, &["--json"]].concat());
        outcome.failure(1, &["no answer", advice]);
        let report: Value = outcome.stdout.parse().unwrap();
        assert_eq!(
            (&report["answer"], &report["stop"], sent.len()),
            (&Value::Null, &json!(stop), requests)
        );
    }
}

#[test]
#[cfg_attr(not(feature = "langchain"), ignore = "needs langchain-rust")]
fn the_limit_of_langchains_executor_is_not_an_answer() {
    let (outcome, _) = run([search()], &["--langchain", "--max-tool-calls", "2"]);
    outcome.failure(1, &["no answer"]);
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_rate_limit_is_waited_out_aloud_but_not_for_ever() {
    let limited = || {
        Reply::status(429, json!({"error": {"message": "Slow down."}})).header("retry-after", "0.1")
    };
    let (outcome, _) = run([limited(), Reply::HangUp, chat::answer("Because.")], &[]);
    outcome.success();
    expect_contains("the notice", "Waiting 0.1 s", &outcome.stderr);

    let (outcome, requests) = run([limited()], &[]);
    outcome.failure(1, &["Slow down.", "again in a minute"]);
    assert_eq!(requests.len(), 5);
}

#[test]
fn a_services_failure_gives_its_cause_and_the_next_step_at_once() {
    let error = |status, code: &str| {
        Reply::status(status, json!({"error": {"code": code, "message": code}}))
    };
    for (reply, parts) in [
        (error(404, "model_not_found"), ["\"m\"", "--model"]),
        (error(401, "invalid_api_key"), ["No key was sent", "OPENAI_API_KEY"]),
        (error(413, "rate_limit_exceeded"), ["413", "Waiting cannot help"]),
        (error(429, "requests per day"), ["per day", "allowance is spent"]),
        (error(400, "m does not support tools"), ["support tools", "--model"]),
        (error(200, "upstream broke"), ["upstream broke", "--trace"]),
        (Reply::status(404, "<html>\n<h1>Lost</h1>"), ["a web page", "base URL"]),
        (Reply::status(200, "<html>Sign in</html>"), ["JSON", "base URL"]),
        (Reply::json(&json!({"hello": 1})), ["a model's reply", "base URL"]),
        (
            error(400, "Function tools with reasoning_effort are not supported for this model"),
            ["--reasoning-effort none", "--api responses"],
        ),
        (error(403, "Access denied. Please check your network settings."), ["VPN", "not at fault"]),
        (error(404, "No endpoints found that support tool use."), ["has tools", "--model"]),
        (error(400, "auto tool choice requires --enable-auto-tool-choice"), ["vLLM", "--model"]),
        (chat::completion(json!({"content": "Half a"}), "error"), ["no answer", "Ask again"]),
        (
            Reply::json(
                &json!({"choices": [{"message": {"content": "Half a"}, "error": {"message": "upstream died"}}]}),
            ),
            ["upstream died", "no answer"],
        ),
        (Reply::Endless, ["16 MiB", "base URL"]),
    ] {
        let (outcome, requests) = run([reply], &[]);
        outcome.failure(1, &parts);
        assert_eq!((requests.len(), outcome.stdout.as_str()), (1, ""));
    }
    run([Reply::Silence], &["--timeout", "1"]).0.failure(1, &["within 1 s", "--timeout"]);
}
