//! The checks. A scripted model makes the calls, and the real loop makes the run that you grade.

use std::{
    ops::Range,
    sync::{Arc, Mutex},
};

use agent_eval::{Case, Grade, Graders};
use agent_loop::{Agent, Model, Run};
use agent_tools::{Catalog, Notes, http::Http, search_notes, search_travel, tool};
use serde_json::{Value, json};
use testkit::{Reply, Server, chat, expect_contains, expect_eq};

/// Read a note from the archive, which works only on every second call.
#[tool]
fn search_archive(
    #[state] is_up: &Arc<Mutex<bool>>,
    /// The topic.
    topic: String,
) -> Result<String, String> {
    let mut is_up = is_up.lock().unwrap();
    *is_up = !*is_up;
    if *is_up { Ok(format!("{topic} sell well")) } else { Err("the archive is down".into()) }
}

fn agent(server: &Server) -> Agent {
    let tools = [
        search_notes(Notes::parse(fixtures::NOTES).unwrap()),
        search_travel(Catalog::parse(fixtures::CATALOG).unwrap()),
        search_archive(Arc::new(Mutex::new(true))),
    ];
    Agent::new(Model::at(&Http::live(), server.url(), "scripted"), "Search.", tools)
}

fn notes(topic: &str) -> Reply {
    chat::call("search_notes", json!({"topic": topic}))
}

/// In a run, the first of these fails, the second succeeds, and so on.
fn archive(topic: &str) -> Reply {
    chat::call("search_archive", json!({"topic": topic}))
}

async fn run(calls: &[Reply], answer: &str) -> Run {
    let server = Server::start(calls.iter().cloned().chain([chat::answer(answer)]));
    agent(&server).run("Go.").await.unwrap()
}

fn my_case() -> Case {
    let mut cases = Case::parse_all(super::my_cases()).unwrap_or_else(|error| panic!("{error}"));
    expect_eq("how many cases there are", 1, cases.len());
    cases.remove(0)
}

async fn failures(calls: &[Reply], answer: &str) -> Vec<String> {
    let graded = Graders::standard().grade(&my_case(), &run(calls, answer).await);
    graded.failures.into_values().collect()
}

async fn waste(calls: &[Reply]) -> Grade {
    super::no_wasted_calls(&my_case(), &run(calls, "Done.").await)
}

/// Questions "0", "1" and so on, whose answer is "yes".
fn quiz(count: usize) -> Vec<Case> {
    let case = |n: usize| json!({"id": n.to_string(), "question": n.to_string(), "facts": ["yes"]});
    let cases: Value = (0..count).map(case).collect();
    Case::parse_all(&json!({"version": 1, "cases": cases}).to_string()).unwrap()
}

/// An agent that gets these questions of the quiz right.
fn knowing(right: Range<usize>) -> Agent {
    agent(&Server::answering(move |request| {
        let is_right = request.said_by("user")[0].parse().is_ok_and(|n| right.contains(&n));
        chat::answer(if is_right { "Yes." } else { "No." })
    }))
}

#[tokio::test]
async fn rule_1_your_case_passes_good_runs_however_they_are_worded() {
    expect_eq("the question", "How much did sales of tubeless tyres grow?", my_case().question);
    for answer in ["Tubeless tyres grew 40% in sales.", "By **40** percent."] {
        let failures = failures(&[notes("tubeless tyres")], answer).await;
        expect_eq(&format!("the failures of a search and {answer:?}"), [""; 0], failures);
    }
}

#[tokio::test]
async fn rule_2_your_case_fails_bad_runs() {
    let wrong = failures(&[notes("tubeless tyres")], "Tubeless tyres grew 400% in sales.").await;
    expect_eq("whether a search and \"400%\" fails", true, !wrong.is_empty());
    let unsearched = failures(&[], "Tubeless tyres grew 40% in sales.").await;
    expect_eq("whether \"40%\" with no search fails", true, !unsearched.is_empty());
}

#[tokio::test]
async fn rule_3_repeating_a_call_that_had_succeeded_fails() {
    let grade = waste(&[notes("chain wax"), notes("gravel bikes"), notes("chain wax")]).await;
    expect_eq("whether wax, bikes, wax fails", true, grade.is_err());
    expect_contains("the reason (this only looks for a word)", "search_notes", &grade.unwrap_err());

    let grade = waste(&[archive("pumps"), archive("bells"), archive("bells")]).await;
    expect_eq("whether a success, and a repeat that goes wrong, fails", true, grade.is_err());
    expect_contains(
        "the reason (this only looks for a word)",
        "search_archive",
        &grade.unwrap_err(),
    );
    let grade = waste(&["bells", "bells", "pumps", "bells"].map(archive)).await;
    expect_eq("whether a failure, a successful retry and a repeat fails", true, grade.is_err());
}

#[tokio::test]
async fn rule_4_only_the_same_call_is_a_repeat_and_a_retry_is_none() {
    let different = [notes("chain wax"), notes("gravel bikes"), archive("chain wax")];
    expect_eq("the grade of three different calls", Ok(()), waste(&different).await);
    expect_eq("the grade of no calls", Ok(()), waste(&[]).await);
    let retry = [archive("bells"), archive("bells")];
    expect_eq("the grade of a failure and a retry", Ok(()), waste(&retry).await);

    let first = chat::call("search_travel", json!({"city": "Paris", "kind": "hotel"}));
    let again = chat::call("search_travel", json!({"kind": "hotel", "city": "Paris"}));
    let grade = waste(&[first, again]).await;
    expect_eq("whether {city, kind} then {kind, city} fails", true, grade.is_err());
}

#[tokio::test]
async fn rule_5_measure_runs_each_case_three_times_under_every_grader() {
    let (yes, no, wax) = (chat::answer("Yes."), chat::answer("No."), notes("chain wax"));
    let server = Server::start([no, wax.clone(), wax, yes]);
    // The cases may be run in any order, so only a set of one case gets replies that differ.
    for (what, cases, expected) in [
        ("one case, when one run is wrong and the next repeats a call", 1, vec![(1, 3)]),
        ("two cases, when every run is right", 2, vec![(3, 3), (3, 3)]),
    ] {
        let report = super::measure(&agent(&server), &quiz(cases)).await.unwrap();
        let passes: Vec<_> = report.rows.iter().map(|row| (row.passed(), row.runs.len())).collect();
        expect_eq(&format!("(passed, runs) of {what}"), expected, passes);
    }
}

#[tokio::test]
async fn rule_6_a_change_helped_only_if_luck_cannot_explain_it() {
    for (what, before, after, expected) in [
        ("6 cases better and none worse", 0..2, 0..8, true),
        ("2 better and none worse", 0..8, 0..10, false),
        ("9 better and 3 worse", 0..3, 3..12, false),
        ("none better and 8 worse", 0..8, 0..0, false),
    ] {
        let helped = super::helped(&knowing(before), &knowing(after), &quiz(12)).await.unwrap();
        expect_eq(&format!("whether it helped, with {what}"), expected, helped);
    }
}
