//! The checks. The model is a script: they show what your code does with its answers.

use agent_loop::{Agent, Model};
use agent_tools::http::Http;
use testkit::{Reply, Request, Server, chat, expect_contains, expect_eq, expect_lacks};

use super::uncited;

const GOOD: &str = "The port is 27017 [Ports].";
const HALF_CITED: &str = "It is always open.\nThe port is 27017 [Ports].\nIt can never be changed.";

fn agent(server: &Server) -> Agent {
    Agent::new(Model::at(&Http::live(), server.url(), "scripted"), "Cite.", [])
}

/// What `ask_strictly` returns when the model gives these answers, and what the model was sent.
async fn ask(answers: &[&str]) -> (Option<String>, Vec<Request>) {
    let server = Server::start(answers.iter().map(|answer| chat::answer(answer)));
    (super::ask_strictly(&agent(&server), "Which port?").await.unwrap(), server.requests())
}

#[test]
fn rule_1_uncited_returns_the_lines_that_cite_nothing() {
    let answer = "Cited [A].\n\n  Not cited.\nEmpty [].\nHalf [open\n[B] says so.";
    expect_eq(
        &format!("uncited({answer:?})"),
        ["Not cited.", "Empty [].", "Half [open"],
        uncited(answer),
    );
    for line in ["Blank [ ].", "Backwards ] then [ on."] {
        expect_eq(&format!("uncited({line:?})"), [line], uncited(line));
    }
    for line in ["Empty [] and cited [A].", "Cited [A] and empty [].", "Stray ] and cited [A]."] {
        expect_eq(&format!("uncited({line:?})"), [""; 0], uncited(line));
    }
}

#[test]
fn rule_2_an_admission_needs_no_citation() {
    expect_eq("uncited lines in an admission", 0, uncited("The documents do not say.").len());
    let guess = "The documents do not say. It is probably 80.";
    expect_eq("an admission with a guess after it", [guess], uncited(guess));
    let mixed = "The documents do not say.\nThe port is 27017 [Ports].";
    expect_eq(&format!("uncited({mixed:?})"), ["The documents do not say."], uncited(mixed));
}

#[tokio::test]
async fn rule_3_a_good_answer_costs_one_request() {
    let (answer, requests) = ask(&[GOOD]).await;
    expect_eq("the answer", Some(GOOD), answer.as_deref());
    expect_eq("requests to the model", 1, requests.len());
}

#[tokio::test]
async fn rule_4_the_model_is_told_which_lines_failed() {
    let (answer, requests) = ask(&[HALF_CITED, GOOD]).await;
    expect_eq("requests to the model", 2, requests.len());
    expect_eq(
        "its own words in the second request",
        [HALF_CITED],
        requests[1].said_by("assistant"),
    );
    let feedback = requests[1].said_by("user").pop().unwrap_or_default();
    let what = "the feedback (this only looks for words)";
    expect_contains(what, "It is always open.", feedback);
    expect_contains(what, "It can never be changed.", feedback);
    expect_lacks(what, "27017", feedback);
    expect_eq("the answer", Some(GOOD), answer.as_deref());
}

#[tokio::test]
async fn rule_5_a_second_failure_is_no_answer() {
    let (answer, requests) = ask(&[HALF_CITED, HALF_CITED, GOOD]).await;
    expect_eq("the answer after two failures", None, answer);
    expect_eq("requests to the model", 2, requests.len());
    expect_eq("the answer after an empty reply", None, ask(&[""]).await.0);
    expect_eq("the answer after an empty second reply", None, ask(&[HALF_CITED, ""]).await.0);
}

#[tokio::test]
async fn rule_6_a_service_that_fails_is_an_error() {
    let refusal = Reply::status(401, "Wrong key.");
    for (request, replies) in
        [("first", vec![refusal.clone()]), ("second", vec![chat::answer(HALF_CITED), refusal])]
    {
        let result = super::ask_strictly(&agent(&Server::start(replies)), "Which port?").await;
        expect_eq(
            &format!("whether a failed {request} request is an error"),
            true,
            result.is_err(),
        );
    }
}
