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

/// Returns the grader's reason.
async fn expect_waste(what: &str, calls: &[Reply]) -> String {
    waste(calls).await.err().unwrap_or_else(|| panic!("A run {what}, and your grader passed it."))
}

async fn expect_no_waste(what: &str, calls: &[Reply]) {
    if let Err(reason) = waste(calls).await {
        panic!("A run {what}, which is allowed. Your grader failed it: {reason}");
    }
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
        let why = failures.join(", and ");
        assert!(why.is_empty(), "A good run answered {answer:?}, and your case failed it: {why}.");
    }
}

#[tokio::test]
async fn rule_2_your_case_fails_bad_runs() {
    let wrong = failures(&[notes("tubeless tyres")], "Tubeless tyres grew 400% in sales.").await;
    assert!(!wrong.is_empty(), "A run answered \"400%\", and your case passed it.");
    let unsearched = failures(&[], "Tubeless tyres grew 40% in sales.").await;
    assert!(!unsearched.is_empty(), "A run answered with no search, and your case passed it.");
}

#[tokio::test]
async fn rule_3_repeating_a_call_that_had_succeeded_fails() {
    let repeat = [notes("chain wax"), notes("gravel bikes"), notes("chain wax")];
    let reason = expect_waste("searched for wax, for bikes, and for wax again", &repeat).await;
    expect_contains("the reason (this only looks for a word)", "search_notes", &reason);

    let repeat = ["pumps", "bells", "bells"].map(archive);
    let reason = expect_waste("repeated a call that had succeeded, and it failed", &repeat).await;
    expect_contains("the reason (this only looks for a word)", "search_archive", &reason);

    let repeat = ["bells", "bells", "pumps", "bells"].map(archive);
    expect_waste("retried a call with success, and then repeated it", &repeat).await;
}

#[tokio::test]
async fn rule_4_only_the_same_call_is_a_repeat_and_a_retry_is_none() {
    let different = [notes("chain wax"), notes("gravel bikes"), archive("chain wax")];
    expect_no_waste("made three different calls", &different).await;
    expect_no_waste("made no call", &[]).await;
    expect_no_waste("retried a call that had failed", &["bells", "bells"].map(archive)).await;

    let first = chat::call("search_travel", json!({"city": "Paris", "kind": "hotel"}));
    let again = chat::call("search_travel", json!({"kind": "hotel", "city": "Paris"}));
    expect_waste("repeated a call with its fields in another order", &[first, again]).await;
}

#[tokio::test]
async fn rule_5_measure_runs_each_case_three_times_under_every_grader() {
    let (yes, no, wax) = (chat::answer("Yes."), chat::answer("No."), notes("chain wax"));
    let server = Server::start([no, wax.clone(), wax, yes]);
    // The cases may be run in any order, so only a set of one case gets replies that differ.
    for (what, cases, expected) in [
        ("one case, when one run is wrong and the next repeats a call", 1, "1 of 3"),
        ("two cases, when every run is right", 2, "3 of 3, and 3 of 3"),
    ] {
        let report = super::measure(&agent(&server), &quiz(cases)).await.unwrap();
        let passes =
            report.rows.iter().map(|row| format!("{} of {}", row.passed(), row.runs.len()));
        let passes = passes.collect::<Vec<_>>().join(", and ");
        expect_eq(&format!("the runs that passed for {what}"), expected, passes);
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
        assert!(helped == expected, "With {what}, `helped` is {helped}. It should be {expected}.");
    }
}

#[tokio::test]
async fn at_work() {
    let (search, answer) = (notes("tubeless tyres"), chat::answer("They grew by 40%."));
    let good = vec![search.clone(), answer.clone()];
    let wasteful = vec![search.clone(), search.clone(), answer];
    let wrong = vec![search, chat::answer("They grew a lot.")];
    let (server, cases) = (Server::start([good, wasteful, wrong].concat()), [my_case()]);

    let report = super::measure(&agent(&server), &cases).await.unwrap();
    println!("The model searches and answers. Then it searches twice. Then it gives no figure.\n");
    println!("{report}");
    assert_eq!((report.passed(), report.runs()), (1, 3));
}
