//! The checks. Each runs your tool against a stand-in for Tavily on this machine.

use agent_loop::{Agent, Model};
use agent_tools::{Tavily, Tool, http::Http};
use serde_json::{Value, json};
use testkit::{Reply, Server, expect_contains, expect_eq};

fn tool_given(reply: Reply) -> (Tool, Server) {
    let server = Server::start([reply]);
    (super::news_tool(Tavily::new(&Http::live(), server.url(), None)), server)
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

fn two_stories() -> Reply {
    hits(json!([
        {"title": "Tour route named", "url": "https://example.com/tour", "content": "It starts in Lille."},
        {"title": "New bike lanes", "url": "https://example.com/lanes", "content": "Paris adds 40 km."},
    ]))
}

/// The `max_results` that Tavily is sent for these arguments.
async fn max_results_sent(arguments: Value) -> i64 {
    let (tool, server) = tool_given(two_stories());
    let result = call(&tool, arguments.clone()).await;
    let request = server.requests().pop();
    let request =
        request.unwrap_or_else(|| panic!("{arguments} made no search. It gave: {result}"));
    request.body["max_results"].as_i64().unwrap()
}

#[test]
fn rule_1_it_is_called_search_news_and_needs_only_a_query() {
    let (tool, _) = tool_given(hits(json!([])));
    expect_eq("the tool's name", "search_news", tool.name());
    let required = tool.parameters()["required"].as_array().cloned().unwrap_or_default();
    let required: Vec<_> = required.iter().filter_map(Value::as_str).collect();
    expect_eq("the arguments that the model must give", ["query"], required);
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
async fn rule_3_it_searches_the_news_and_says_what_it_found() {
    let (tool, server) = tool_given(two_stories());
    let result = call(&tool, json!({"query": "cycling"})).await;
    expect_eq("requests to Tavily", 1, server.requests().len());
    let sent = |field: &str| server.requests()[0].body[field].as_str().unwrap().to_owned();
    expect_eq("the query sent", "cycling", sent("query"));
    expect_eq("the topic sent", "news", sent("topic"));
    assert!(tool.parameters()["properties"].get("topic").is_none(), "the model is offered a topic");
    expect_contains("the result", "Tour route named", &result);
    expect_contains("the result", "New bike lanes", &result);

    let (tool, _) = tool_given(hits(json!([])));
    let result = call(&tool, json!({"query": "tandems"})).await;
    expect_eq("the result for no hits", "No news about tandems.", result);

    let (tool, _) = tool_given(Reply::status(432, json!({"detail": {"error": "No credits."}})));
    let result = call(&tool, json!({"query": "cycling"})).await;
    expect_contains("the result when Tavily refuses", "Error: Tavily answered 432", &result);
}

#[tokio::test]
async fn rule_4_max_results_is_2_unless_the_model_gives_it() {
    let sent = max_results_sent(json!({"query": "cycling"})).await;
    expect_eq("max_results sent, when the model leaves it out", 2, sent);
    for given in [1, 3] {
        let sent = max_results_sent(json!({"query": "cycling", "max_results": given})).await;
        expect_eq(&format!("max_results sent, when the model gives {given}"), given, sent);
    }
}

#[tokio::test]
async fn rule_5_it_never_asks_for_more_than_3_results() {
    for given in [4, 50] {
        let sent = max_results_sent(json!({"query": "cycling", "max_results": given})).await;
        expect_eq(&format!("max_results sent, when the model gives {given}"), 3, sent);
    }
}

#[tokio::test]
async fn rule_6_a_blank_query_is_an_error_and_costs_no_search() {
    for query in ["", "  "] {
        let (tool, server) = tool_given(two_stories());
        let result = call(&tool, json!({"query": query})).await;
        expect_eq(&format!("searches for the query {query:?}"), 0, server.requests().len());
        expect_contains("the result", "Error:", &result);
        expect_contains("the error", "query", &result.to_lowercase());
    }
}

#[tokio::test]
async fn at_work() {
    let model = Model::from_fn(|request| {
        Ok(match request.messages.len() {
            2 => agent_loop::Reply::call("search_news", json!({"query": ""})),
            4 => agent_loop::Reply::call("search_news", json!({"query": "cycling"})),
            _ => agent_loop::Reply::text("The Tour starts in Lille, and Paris has new lanes."),
        })
    });
    let (tool, _server) = tool_given(two_stories());
    let agent = Agent::new(model, "Answer from the news.", [tool]);
    let run = agent.run("What is new in cycling?").await.unwrap();
    print!("{}", agent_cli::transcript(&run.messages));
    expect_contains("what the model read", "Tour route named", &run.tool_calls[1].text());
}
