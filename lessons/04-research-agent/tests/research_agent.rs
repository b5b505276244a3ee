//! Lesson 4's binary: its script, its recordings, its keys and its cost.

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
fn both_loops_give_the_same_result_and_say_that_it_is_scripted() {
    let (ours, theirs) = (lesson().run(&["--model", "any"]), lesson().run(&["--langchain"]));
    assert_eq!(ours.success(), theirs.success());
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
fn the_default_run_asks_for_little_more_than_half_of_groqs_minute() {
    let server = research();
    lesson().run(&["--live", "--provider", "groq", "--base-url", server.url()]).success();

    let requests = server.requests();
    let bytes: usize = requests.iter().map(|request| request.body.to_string().len()).sum();
    let reserved: u64 = requests
        .iter()
        .map(|request| request.body["max_completion_tokens"].as_u64().unwrap())
        .sum();
    // Three bytes a token is a cautious rate.
    assert!(
        bytes <= 5_000 && bytes as u64 / 3 + reserved <= 4_800,
        "{bytes} bytes, {reserved} reserved"
    );
}
