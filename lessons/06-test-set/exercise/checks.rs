//! The checks. A scripted model makes the calls, and the real loop makes the run that you grade.

use agent_loop::{Agent, Model};
use agent_tools::{Catalog, Notes, http::Http, search_notes, search_travel, tool};
use serde_json::{Value, json};
use testkit::{Server, chat, expect_contains, expect_eq};

use super::reciprocal_rank;

/// Read a note from the archive, which is always down.
#[tool]
fn search_archive(
    /// The topic.
    topic: String,
) -> Result<String, String> {
    Err(format!("the archive of {topic} is down"))
}

async fn grade(calls: &[(&str, Value)]) -> Result<(), String> {
    let turns = calls.iter().map(|(name, arguments)| chat::call(name, arguments.clone()));
    let server = Server::start(turns.chain([chat::answer("Done.")]));
    let tools = [
        search_notes(Notes::parse(fixtures::NOTES).unwrap()),
        search_travel(Catalog::parse(fixtures::CATALOG).unwrap()),
        search_archive(),
    ];
    let agent = Agent::new(Model::at(&Http::live(), server.url(), "scripted"), "Search.", tools);
    super::no_wasted_calls(&agent.run("Go.").await.unwrap())
}

fn search(tool: &'static str, topic: &str) -> (&'static str, Value) {
    (tool, json!({"topic": topic}))
}

#[tokio::test]
async fn rule_1_a_repeated_call_fails_and_is_named() {
    let (wax, bikes) =
        (search("search_notes", "chain wax"), search("search_notes", "gravel bikes"));
    let grade = grade(&[wax.clone(), bikes, wax]).await;
    expect_eq("whether wax, bikes, wax fails", true, grade.is_err());
    expect_contains("the reason", "search_notes", &grade.unwrap_err());
}

#[tokio::test]
async fn rule_2_different_calls_pass() {
    let calls = [
        search("search_notes", "chain wax"),
        search("search_notes", "gravel bikes"),
        search("search_archive", "chain wax"),
    ];
    expect_eq("the grade of three different calls", Ok(()), grade(&calls).await);
    expect_eq("the grade of no calls", Ok(()), grade(&[]).await);
}

#[tokio::test]
async fn rule_3_the_order_of_arguments_does_not_matter() {
    let first = ("search_travel", json!({"city": "Paris", "kind": "hotel"}));
    let again = ("search_travel", json!({"kind": "hotel", "city": "Paris"}));
    expect_eq(
        "whether {city, kind} then {kind, city} fails",
        true,
        grade(&[first, again]).await.is_err(),
    );
}

#[tokio::test]
async fn rule_4_trying_again_after_a_failure_is_no_waste() {
    let calls = [search("search_archive", "bells"), search("search_archive", "bells")];
    expect_eq("the grade of a retry", Ok(()), grade(&calls).await);
}

#[test]
fn rule_5_reciprocal_rank_rewards_the_first_relevant_page() {
    let ranking = ["a", "b", "c", "d"];
    expect_eq("for a, b, c, d when a is relevant", 1.0, reciprocal_rank(&ranking, &["a"]));
    expect_eq("when d and b are relevant", 0.5, reciprocal_rank(&ranking, &["d", "b"]));
    expect_eq("when d is relevant", 0.25, reciprocal_rank(&ranking, &["d"]));
    expect_eq("when only z is relevant", 0.0, reciprocal_rank(&ranking, &["z"]));
}
