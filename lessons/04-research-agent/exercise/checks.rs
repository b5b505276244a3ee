//! The checks. The model here is a script, so they look at what it is sent and at what the loop
//! does. Whether a real model obeys your instructions is something only a live run can show.

use agent_loop::Model;
use agent_tools::{Notes, http::Http};
use serde_json::json;
use testkit::{Reply, Request, Server, chat, expect_contains, expect_eq};

const SURVEY: &str = "dealer survey: Dealers say that e-bike sales rose 12% this spring.";
const IMPORTS: &str = "import figures: Customs figures show that e-bike sales fell 8% this spring.";

fn notes() -> Notes {
    Notes::parse(include_str!("notes.csv")).unwrap()
}

async fn compare(a: &str, b: &str) -> String {
    let arguments = json!({"a": a, "b": b}).to_string();
    let result = super::compare_notes(notes()).call(&arguments).await;
    result.unwrap_or_else(|error| format!("Error: {error}"))
}

/// Runs your agent against these replies, and returns the last request that the model was sent.
async fn last_request(replies: impl IntoIterator<Item = Reply>) -> Request {
    let server = Server::start(replies);
    let model = Model::at(&Http::live(), server.url(), "scripted");
    super::analyst(model, notes()).run("Are e-bikes selling?").await.unwrap();
    server.requests().pop().unwrap()
}

async fn instructions() -> String {
    last_request([chat::answer("Done.")]).await.said_by("system").concat()
}

#[tokio::test]
async fn rule_1_compare_notes_gives_both_notes_in_order() {
    let result = compare("dealer survey", "import figures").await;
    expect_eq("the lines", [SURVEY, IMPORTS], result.lines().collect::<Vec<_>>());
    let result = compare("import figures", "dealer survey").await;
    expect_eq(
        "the lines, asked the other way",
        [IMPORTS, SURVEY],
        result.lines().collect::<Vec<_>>(),
    );
}

#[tokio::test]
async fn rule_2_a_missing_topic_costs_only_its_own_line() {
    for result in
        [compare("helmet", "dealer survey").await, compare("dealer survey", "helmet").await]
    {
        expect_contains("the missing topic's line", "helmet: Nothing found.", &result);
        expect_contains("the nearest topics", "helmets", &result);
        expect_contains("the other line", SURVEY, &result);
    }
}

#[tokio::test]
async fn rule_3_the_agent_can_use_both_tools() {
    let request = last_request([
        chat::call("search_notes", json!({"topic": "helmets"})),
        chat::call("compare_notes", json!({"a": "dealer survey", "b": "import figures"})),
        chat::answer("Done."),
    ])
    .await;
    let results = request.said_by("tool");
    expect_eq("tool results that the model is sent", 2, results.len());
    expect_contains("what it reads from search_notes", "Helmet sales", results[0]);
    expect_contains("what it reads from compare_notes", IMPORTS, results[1]);
}

#[tokio::test]
async fn rule_4_the_model_is_told_to_say_when_notes_disagree() {
    expect_contains("the instructions", "disagree", &instructions().await.to_lowercase());
}

#[tokio::test]
async fn rule_5_the_model_is_given_words_for_having_no_answer() {
    let instructions = instructions().await;
    expect_contains("the instructions", "The notes do not say", &instructions);
    expect_contains("the rules that it had before", "three sentences", &instructions);
}
