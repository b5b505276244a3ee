//! The checks. They send your server one message at a time, and then connect a real client to it.

use agent_loop::{Agent, Message, Model, Reply};
use agent_mcp::Client;
use agent_tools::Tool;
use serde_json::{Value, json};
use testkit::{expect_contains, expect_eq};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    task::LocalSet,
};

use super::answer;

/// Count the nights between two days of one month.
#[agent_tools::tool]
fn nights(
    /// The day of arrival.
    from: u32,
    /// The day of leaving.
    to: u32,
) -> Result<u32, &'static str> {
    to.checked_sub(from).ok_or("you cannot leave before you arrive")
}

/// Name today's guide.
#[agent_tools::tool]
fn guide() -> &'static str {
    "Amelie"
}

/// Book a trip.
#[agent_tools::tool]
fn book() -> &'static str {
    "Booked."
}

fn tools() -> [Tool; 2] {
    [nights(), guide()]
}

/// Sends a request, and returns a reply that carries its id.
async fn ask(tools: &[Tool], id: Value, method: &str, params: Value) -> Value {
    let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
    let reply = answer(tools, &request).await.unwrap_or_else(|| panic!("no reply to {request}"));
    expect_json(&format!("the id of the reply to {request}"), id, &reply["id"]);
    reply
}

async fn call(tools: &[Tool], params: Value) -> Value {
    ask(tools, json!("call-1"), "tools/call", params).await
}

#[track_caller]
fn expect_json(what: &str, expected: Value, actual: &Value) {
    assert!(*actual == expected, "{what}\n  expected: {expected}\n  actual:   {actual}");
}

async fn listed(tools: &[Tool], field: &str) -> Value {
    let reply = ask(tools, json!(7), "tools/list", json!({})).await;
    let listed = reply["result"]["tools"].as_array().into_iter().flatten();
    listed.map(|tool| tool[field].clone()).collect()
}

#[tokio::test]
async fn rule_1_it_lists_the_tools() {
    let tools = tools();
    for (field, expected) in [
        ("name", json!(tools.each_ref().map(Tool::name))),
        ("description", json!(tools.each_ref().map(Tool::description))),
        ("inputSchema", json!(tools.each_ref().map(Tool::parameters))),
    ] {
        expect_json(&format!("each tool's {field}"), expected, &listed(&tools, field).await);
    }
}

#[tokio::test]
async fn rule_2_a_call_gets_the_tools_text() {
    for (params, text) in [
        (json!({"name": "nights", "arguments": {"from": 3, "to": 7}}), "4"),
        (json!({"name": "guide"}), "Amelie"),
    ] {
        let result = &call(&tools(), params.clone()).await["result"];
        let expected = json!([{"type": "text", "text": text}]);
        expect_json(&format!("the content for {params}"), expected, &result["content"]);
        assert!(result["isError"] != true, "The call {params} succeeded, but isError is true.");
    }
}

#[tokio::test]
async fn rule_3_a_tools_error_is_a_result_for_the_model() {
    for (arguments, error) in
        [(json!({"from": 7, "to": 3}), "before you arrive"), (json!({"to": 3}), "from")]
    {
        let result =
            &call(&tools(), json!({"name": "nights", "arguments": arguments})).await["result"];
        expect_json(&format!("isError for {arguments}"), json!(true), &result["isError"]);
        expect_contains("the text", error, result["content"][0]["text"].as_str().unwrap_or(""));
    }
}

#[tokio::test]
async fn rule_4_an_unknown_tool_or_method_is_a_protocol_error() {
    let reply = call(&tools(), json!({"name": "days", "arguments": {}})).await;
    expect_json("the error's code for the tool days", json!(-32602), &reply["error"]["code"]);
    let reply = ask(&tools(), json!(0), "prompts/list", json!({})).await;
    expect_json("the error's code for prompts/list", json!(-32601), &reply["error"]["code"]);
}

#[tokio::test]
async fn rule_5_a_notification_gets_no_reply() {
    for method in ["notifications/initialized", "notifications/cancelled", "tools/list"] {
        let reply = answer(&tools(), &json!({"jsonrpc": "2.0", "method": method})).await;
        expect_json(&format!("the reply to {method} with no id"), Value::Null, &json!(reply));
    }
}

#[tokio::test]
async fn rule_6_an_action_is_neither_listed_nor_called() {
    // Each tool takes a turn as the action, so a name says nothing.
    for (action, other) in [(book(), nights()), (nights(), book())] {
        let tools = [action.into_action(), other];
        let (action, other) = (tools[0].name(), tools[1].name());
        let what = format!("the tools listed when {action} is an action and {other} is not");
        expect_json(&what, json!([other]), &listed(&tools, "name").await);
        let reply = call(&tools, json!({"name": action, "arguments": {}})).await;
        expect_json("the error's code for an action", json!(-32602), &reply["error"]["code"]);
    }
}

/// Starts your server, and gives its tools as a real client sees them.
async fn through_a_client() -> Vec<Tool> {
    let (client_end, server_end) = tokio::io::duplex(4096);
    // All that is left of a server: read a line, answer it, write a line.
    tokio::task::spawn_local(async {
        let (reader, mut writer) = tokio::io::split(server_end);
        let mut lines = BufReader::new(reader).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            if let Some(reply) = answer(&tools(), &serde_json::from_str(&line).unwrap()).await {
                writer.write_all(format!("{reply}\n").as_bytes()).await.unwrap();
            }
        }
    });
    let client = Client::stream(client_end).read_only(["nights"]);
    client.tools().await.unwrap_or_else(|error| panic!("{error}"))
}

#[tokio::test]
async fn rule_7_a_real_client_can_use_it() {
    let call = async { through_a_client().await[0].call(r#"{"from": 1, "to": 15}"#).await };
    let result = LocalSet::new().run_until(call).await;
    expect_eq("the nights from 1 to 15", "14", result.unwrap_or_else(|error| error.to_string()));
}

#[tokio::test]
async fn at_work() {
    let model = Model::from_fn(|request| {
        Ok(match request.messages.last() {
            Some(Message::User(_)) => Reply::call("nights", json!({"from": 15, "to": 1})),
            Some(Message::Tool(_, nights)) if nights == "14" => Reply::text("It is 14 nights."),
            _ => Reply::call("nights", json!({"from": 1, "to": 15})),
        })
    });
    let ask = async {
        let agent = Agent::new(model, "Plan trips.", through_a_client().await);
        agent.run("How long is a stay from the 1st to the 15th?").await.unwrap()
    };
    let run = LocalSet::new().run_until(ask).await;
    print!("{}", agent_cli::transcript(&run.messages));
    assert_eq!(run.answer(), Some("It is 14 nights."));
}
