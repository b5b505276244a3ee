//! The loop, against a model on loopback that does its worst.

use std::time::Duration;

use agent_loop::{Agent, Budget, Limit, Model, Stop};
use agent_tools::{http::Http, tool};
use serde_json::json;
use testkit::{Server, chat};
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

#[tokio::test]
async fn two_tools_of_one_name_are_an_error_before_anything_is_sent() {
    let server = Server::start([chat::answer("Done.")]);
    let agent = Agent::new(Model::at(&Http::live(), server.url(), "m"), "", [fail(), fail()]);
    let error = agent.run("Go.").await.unwrap_err().to_string();
    testkit::expect_contains("the error", "two tools are named \"fail\"", &error);
    assert_eq!(server.requests().len(), 0);
}
