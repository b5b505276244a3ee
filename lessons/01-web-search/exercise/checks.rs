//! The checks. Each runs your tool against a stand-in for Tavily on this machine.

use agent_tools::{Tavily, Tool, http::Http};
use serde_json::{Value, json};
use testkit::{Reply, Server, expect_contains, expect_eq};

fn tool_given(reply: Reply) -> (Tool, Server) {
    let server = Server::start([reply]);
    (super::search_news(Tavily::new(&Http::live(), server.url(), None)), server)
}

fn hits(results: Value) -> Reply {
    Reply::json(&json!({"results": results}))
}

async fn call(tool: &Tool, arguments: Value) -> String {
    let result = tool.call(&arguments.to_string()).await;
    result.unwrap_or_else(|error| format!("Error: {error}"))
}

fn expect_a_phrase(of: &str, text: &str) {
    let is_a_phrase = text.split_whitespace().count() >= 2;
    assert!(
        is_a_phrase,
        "the description of {of}\n  expected: two words or more\n  actual:   {text:?}"
    );
}

#[tokio::test]
async fn rule_1_it_always_searches_the_news() {
    let (tool, server) = tool_given(hits(json!([])));
    call(&tool, json!({"query": "cycling"})).await;

    expect_eq("requests to Tavily", 1, server.requests().len());
    let request = &server.requests()[0].body;
    expect_eq("the query sent", Some("cycling"), request["query"].as_str());
    expect_eq("the topic sent", Some("news"), request["topic"].as_str());
    expect_eq("the model's topic argument", None, tool.parameters()["properties"].get("topic"));
}

#[test]
fn rule_2_the_model_is_told_what_it_finds_and_what_to_pass_word_check() {
    let (tool, _) = tool_given(hits(json!([])));
    let text = tool.description().to_lowercase();
    assert!(
        text.contains("news") || text.contains("headline"),
        "the description\n  expected: text with \"news\" or \"headline\"\n  actual:   {text:?}"
    );
    expect_a_phrase("the tool", tool.description());
    for (name, argument) in tool.parameters()["properties"].as_object().unwrap() {
        expect_a_phrase(name, argument["description"].as_str().unwrap_or_default());
    }
}

#[tokio::test]
async fn rule_3_max_results_is_3_unless_the_model_gives_it() {
    let (tool, server) = tool_given(hits(json!([])));
    call(&tool, json!({"query": "cycling"})).await;
    call(&tool, json!({"query": "cycling", "max_results": 2})).await;

    let sent: Vec<_> = server
        .requests()
        .iter()
        .filter_map(|request| request.body["max_results"].as_i64())
        .collect();
    expect_eq("max_results sent, when left out and then when given as 2", [3, 2], sent);
}

#[tokio::test]
async fn rule_4_each_hit_with_a_url_is_one_line() {
    let (tool, _) = tool_given(hits(json!([
        {"title": "Tour route named", "url": "https://example.com/tour", "content": "Long text."},
        {"title": "A rumour", "content": "This hit has no url."},
        {"title": "New bike lanes", "url": "https://example.com/lanes", "content": "Long text."},
    ])));
    let expected =
        "Tour route named (https://example.com/tour)\nNew bike lanes (https://example.com/lanes)";
    expect_eq("the result", expected, call(&tool, json!({"query": "cycling"})).await.trim_end());

    let hit = |n| json!({"title": format!("Stage {n}"), "url": format!("https://example.com/{n}")});
    let (tool, _) = tool_given(hits((1..=5).map(hit).collect()));
    let result = call(&tool, json!({"query": "cycling", "max_results": 5})).await;
    expect_eq("how many lines for five hits, with max_results 5", 5, result.lines().count());
}

#[tokio::test]
async fn rule_5_nothing_to_show_is_said_in_words() {
    let (tool, _) = tool_given(hits(json!([])));
    let result = call(&tool, json!({"query": "tandems"})).await;
    expect_eq("the result for no hits", "No news about tandems.", result);

    let (tool, _) = tool_given(hits(json!([{"title": "A rumour", "content": "No url."}])));
    let result = call(&tool, json!({"query": "unicycles"})).await;
    expect_eq("the result when no hit has a url", "No news about unicycles.", result);
}

#[tokio::test]
async fn rule_6_a_failure_is_an_error_and_not_no_news() {
    let (tool, _) = tool_given(Reply::status(432, json!({"detail": {"error": "No credits."}})));
    let result = call(&tool, json!({"query": "cycling"})).await;
    expect_contains("the result when Tavily refuses", "Error: Tavily answered 432", &result);
}
