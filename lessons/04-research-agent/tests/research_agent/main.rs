//! Lesson 4's binary: its script, its recordings, its keys and its cost.

mod faults;
mod played;

use serde_json::{Value, json};
use testkit::{Lesson, Reply, Server, chat, expect_contains, expect_lacks};

const KEY: &str = "a-secret-for-this-test";

fn lesson() -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_research-agent")).env("GROQ_API_KEY", KEY)
}

fn research() -> Server {
    let topics = ["tubeless tyres", "gravel bikes", "chain wax"];
    let searches = topics.map(|topic| chat::call("search_notes", json!({"topic": topic})));
    Server::start(searches.into_iter().chain([chat::answer("Gravel.")]))
}

#[test]
fn the_script_gives_no_answer_that_the_run_does_not_support() {
    let lesson = lesson().file("notes.csv", fixtures::NOTES.replace("40%", "140%"));
    for (args, parts) in [
        (&["--notes", "notes.csv"][..], ["grew 140%", "--live"]),
        (&["Why?"], ["not \"Why?\"", "--live"]),
    ] {
        let outcome = lesson.run(args);
        outcome.failure(1, &parts);
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
#[cfg_attr(not(feature = "langchain"), ignore = "needs langchain-rust")]
fn both_loops_give_the_same_result() {
    assert_eq!(lesson().run(&[]).success(), lesson().run(&["--langchain"]).success());
}

#[test]
fn a_scripted_run_says_so() {
    let ours = lesson().run(&["--model", "any"]);
    ours.success();
    assert_eq!(ours.stderr.lines().filter(|line| line.contains("scripted")).count(), 1);
    let report: Value = lesson().run(&["--json"]).success().parse().unwrap();
    assert_eq!(report["usage"]["estimated"], true);
    assert_eq!(report["tool_calls"][2]["arguments"], json!({"topic": "chain wax"}));
}

#[test]
fn a_recording_replays_and_is_never_overwritten() {
    let (lesson, server) = (lesson(), research());
    let live = lesson.run_live(
        &server,
        &["What sells?", "--provider", "groq", "--record", "run.json", "--trace"],
    );
    let replayed = lesson.run(&["--replay", "run.json"]);
    assert_eq!(live.success(), replayed.success());
    expect_contains("the notice", "recorded", &replayed.stderr);

    let recording = std::fs::read_to_string(lesson.path("run.json")).unwrap();
    expect_lacks("the recording and the trace", KEY, &format!("{recording}{}", live.stderr));
    lesson.run_live(&server, &["--record", "run.json"]).failure(1, &["already exists"]);
    lesson.run_live(&server, &["--record", "no/run.json"]).failure(1, &["cannot write"]);
    assert_eq!(server.requests().len(), 4);
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_cleanly_and_keeps_the_recording() {
    let server =
        Server::start([chat::call("search_notes", json!({"topic": "chain wax"})), Reply::Silence]);
    let lesson = lesson();
    let mut child = lesson
        .command(&["--live", "--base-url", server.url(), "--record", "run.json"])
        .spawn()
        .unwrap();
    while server.requests().len() < 2 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let kill = format!("kill -INT {}", child.id());
    std::process::Command::new("sh").args(["-c", &kill]).status().unwrap();

    assert_eq!(child.wait().unwrap().code(), Some(130));
    let recording: Value =
        std::fs::read_to_string(lesson.path("run.json")).unwrap().parse().unwrap();
    assert_eq!(recording["exchanges"].as_array().unwrap().len(), 1);
}

#[test]
fn a_key_goes_to_another_address_only_when_its_provider_is_named() {
    for (provider, sent) in [
        (&[][..], None),
        (&["--provider", "ollama"], None),
        (&["--provider", "groq"], Some(format!("Bearer {KEY}"))),
    ] {
        let server = Server::start([chat::answer("Yes.")]);
        lesson().run_live(&server, provider).success();
        assert_eq!(server.requests()[0].headers.get("authorization"), sent.as_ref());
    }
}

#[test]
fn a_missing_or_refused_key_names_its_variable() {
    let refusal = json!([{"error": {"message": format!("{KEY} is not valid"), "details": [{"reason": "API_KEY_INVALID"}]}}]);
    let server = Server::start([Reply::status(400, refusal)]);
    let run = |lesson: Lesson| lesson.run_live(&server, &["--provider", "gemini"]);

    run(lesson()).failure(1, &["GEMINI_API_KEY is not set", "doctor"]);
    run(lesson().env("GEMINI_API_KEY", "two\nlines"))
        .failure(1, &["GEMINI_API_KEY holds a character"]);
    run(lesson().env("GEMINI_API_KEY", KEY))
        .failure(1, &["[GEMINI_API_KEY] is not valid", "Fix GEMINI_API_KEY"]);
}

#[test]
fn the_default_run_does_not_wait_for_groqs_free_tier() {
    let search = |topic| chat::call("search_notes", json!({"topic": topic}));
    let replies = ["tubeless tyres", "gravel bikes", "chain wax"].map(search);
    let groq = testkit::FreeTier::start(
        testkit::Service::Groq,
        replies.into_iter().chain([chat::answer("Gravel.")]),
    );
    lesson().run_free(&groq, &[], "").success();
    assert_eq!((groq.tally().requests, groq.tally().waited.is_zero()), (4, true));
}

#[test]
fn the_recordings_of_each_release_still_play() {
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/released");
    let notes = format!("{released}/bccb15e/notes.csv");
    // A key in the environment chooses the format, which must not matter.
    for (release, key) in [("bccb15e", "ANTHROPIC_API_KEY"), ("e31072d", "OPENAI_API_KEY")] {
        let [recording, printed] =
            ["json", "txt"].map(|it| format!("{released}/{release}/recording.{it}"));
        let lesson = lesson().env("GROQ_API_KEY", "").env(key, KEY);
        let outcome = lesson.run(&["--replay", &recording, "--notes", &notes]);
        assert_eq!(outcome.success().replace("│ ", ""), std::fs::read_to_string(printed).unwrap());
    }
}

#[test]
fn it_runs_records_and_replays_through_each_format() {
    for api in testkit::APIS {
        let search = chat::call("search_notes", json!({"topic": "chain wax"}));
        let (lesson, server) = (lesson(), Server::model([search, chat::answer("Wax.")]));
        let live = lesson.run_live(&server, &["Why?", "--api", api, "--record", "run.json"]);
        server.requests()[1].expect(api, &["thought-1", "Chain wax lasts"]);
        assert_eq!(lesson.run(&["--replay", "run.json"]).success(), live.success());
    }
}

fn expect_each_setting_in_the_request(flags: &[&str]) {
    let server = Server::start([chat::answer("Yes.")]);
    let settings = "--temperature 0.2 --seed 7 --reasoning-effort none --max-reply-tokens 2000 \
        --extra {\"top_k\":3} --key-variable OTHER_KEY";
    let flags = [flags, &Vec::from_iter(settings.split(' '))].concat();
    lesson().env("OTHER_KEY", "other").run_live(&server, &flags).success();

    let request = &server.requests()[0];
    let fields = ["temperature", "seed", "reasoning_effort", "max_tokens", "top_k"];
    assert_eq!(json!(fields.map(|field| &request.body[field])), json!([0.2, 7, "none", 2000, 3]));
    assert_eq!(request.headers["authorization"], "Bearer other");
}

#[test]
fn each_setting_reaches_the_request() {
    expect_each_setting_in_the_request(&[]);
}

#[test]
#[cfg_attr(not(feature = "langchain"), ignore = "needs langchain-rust")]
fn each_setting_reaches_the_request_of_langchains_executor() {
    expect_each_setting_in_the_request(&["--langchain"]);
}

#[test]
#[cfg_attr(not(feature = "langchain"), ignore = "needs langchain-rust")]
fn langchains_executor_gets_the_providers_reply_limit() {
    let server = Server::start([chat::answer("Yes.")]);
    lesson().run_live(&server, &["--langchain", "--provider", "ollama"]).success();
    assert!(server.requests().pop().unwrap().body["max_tokens"].as_u64().unwrap() > 3_000);
}

#[test]
fn a_key_given_in_place_of_its_variable_is_not_printed() {
    let outcome = lesson().run_live(&research(), &["--key-variable", KEY]);
    outcome.failure(1, &["--key-variable names is not set"]);
    expect_lacks("the error", KEY, &outcome.stderr);
}

#[test]
fn a_stream_shows_on_stderr_and_its_recording_replays() {
    let (lesson, server) = (lesson(), Server::start([chat::streamed_answer(&["Gra", "vel."])]));
    let live = lesson.run_live(&server, &["What sells?", "--stream", "--record", "run.json"]);
    let replayed = lesson.run(&["--replay", "run.json", "--stream"]);
    assert_eq!(live.success(), replayed.success());
    assert!(live.stderr.ends_with("\n│ Gravel.\n") && replayed.stderr.ends_with("\n│ Gravel.\n"));
}

#[test]
fn ollama_gets_a_model_that_does_not_think_and_nothing_past_its_context_window() {
    let long = "Why? ".repeat(3_000);
    let ollama =
        |window| testkit::FreeTier::start(testkit::Service::Ollama(window), [chat::answer("Yes.")]);
    let (small, large) = (ollama(4_096), ollama(32_768));
    expect_contains(
        "the notices",
        "OLLAMA_CONTEXT_LENGTH",
        &lesson().run_free(&small, &[&long], "").stderr,
    );
    assert_eq!(small.tally().requests, 0);
    expect_lacks("the notices", "error", &lesson().run_free(&large, &[&long], "").stderr);
    assert_eq!(large.requests().pop().unwrap().body["model"], "qwen3:4b-instruct-2507-q4_K_M");
}

#[test]
fn wire_shows_each_request_as_the_server_gets_it_and_each_reply() {
    let search = chat::call("search_notes", json!({"topic": "chain wax"}));
    let server = Server::start([search, chat::answer("Done.")]);
    let shown = lesson().run_live(&server, &["--wire", "Why?"]).stderr;
    let second = format!("Request 2:\n{:#}\n", server.requests()[1].body);
    expect_contains("the notices", &second, &shown);
    expect_contains(
        "the second reply",
        r#""content": "Done.""#,
        shown.split_once(&second).unwrap().1,
    );
}

#[test]
fn the_agent_by_hand_runs_on_its_stand_in_and_on_any_server() {
    expect_contains("the answer", "│ Chain wax lasts", lesson().run(&["--by-hand"]).success());
    lesson().run(&["--by-hand", "Why?"]).failure(2, &["--base-url"]);

    let search = chat::call("search_notes", json!({"topic": "gravel bikes"}));
    let server = Server::start([search, chat::answer("Gravel.")]);
    assert_eq!(lesson().run_live(&server, &["--by-hand", "What sells?"]).success(), "│ Gravel.\n");
    expect_contains("the result", "fastest-growing", server.requests()[1].said_by("tool")[0]);
}

#[test]
fn a_price_gives_the_cost_and_max_cost_limits_it() {
    let reply = |message: Value| {
        let usage = json!({"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100});
        Reply::json(&json!({"choices": [{"message": message}], "usage": usage}))
    };
    let call = json!({"function": {"name": "search_notes", "arguments": {"topic": "chain wax"}}});
    let run = |flags: &[&str]| {
        let server =
            Server::start([json!({"tool_calls": [call]}), json!({"content": "Wax."})].map(reply));
        (lesson().run_live(&server, &[flags, &["--json"]].concat()), server.requests().len())
    };
    let usage = |flags| run(flags).0.success().parse::<Value>().unwrap()["usage"].take();

    let priced = usage(&["--price", "100,1500"]);
    assert_eq!((&priced["requests"], &priced["cost"]), (&json!(2), &json!(0.5)));
    assert_eq!(usage(&[])["cost"], Value::Null);

    let (stopped, requests) = run(&["--price", "100,1500", "--max-cost", "0.26"]);
    stopped.failure(1, &["--max-cost"]);
    expect_contains("the JSON", "max_cost", &stopped.stdout);
    assert_eq!(requests, 1);

    run(&["--max-cost", "1"]).0.failure(2, &["--price"]);
    for price in ["1", "1,2,3", "$1,$2", "-1,2", "nan,1", "inf,1"] {
        run(&["--price", price]).0.failure(2, &["0.15,0.60"]);
    }
}
