//! The client, against real child processes that misbehave.

use std::{process::Command, time::Duration};

use agent_mcp::Client;
use agent_tools::{ImageError, Tool, ToolError};
use serde_json::{Value, json};
use testkit::{expect_contains, expect_lacks};

use crate::approved;

/// `servers/odd.sh`, with tools of these names that all claim to be read-only.
fn odd(names: &[&str]) -> Command {
    let tool =
        |name| json!({"name": name, "inputSchema": {}, "annotations": {"readOnlyHint": true}});
    let mut command = Command::new("sh");
    command.arg("tests/servers/odd.sh");
    command.env("TOOLS", names.iter().map(tool).collect::<Value>().to_string());
    command
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

async fn tools(command: Command) -> Vec<Tool> {
    Client::command(command).tools().await.unwrap()
}

async fn run(tool: &Tool) -> Result<String, ToolError> {
    tool.run_with(json!({}), approved()).await
}

async fn failure(client: Client) -> String {
    client.tools().await.unwrap_err().to_string()
}

/// Waits until none of these processes runs. One that is dead and not yet reaped has ended.
fn wait_for_the_end_of(ids: &str) {
    for _ in 0..200 {
        let ps = Command::new("ps").args(["-o", "stat=", "-p", &ids.replace(' ', ",")]).output();
        if String::from_utf8(ps.unwrap().stdout).unwrap().lines().all(|state| state.contains('Z')) {
            return;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("one of {ids} still runs");
}

#[tokio::test]
async fn only_the_caller_can_say_that_a_tool_is_no_action() {
    let tools = Client::command(odd(&["a.b", "c"])).read_only(["a.b"]).tools().await.unwrap();
    assert_eq!(tools[0].call("{}").await.unwrap(), "a.b");
    assert!(matches!(tools[1].call("{}").await, Err(ToolError::NotApproved(_))));
    assert_eq!(*tools[0].parameters(), json!({"type": "object", "properties": {}}));

    let error = failure(Client::command(odd(&["c"])).read_only(["d"])).await;
    assert_eq!(error, r#"the MCP server has no tool named "d". Its tools are: ["c"]"#);
}

#[tokio::test]
async fn each_name_is_fit_for_a_provider_and_reaches_its_own_tool() {
    let (long, longer) = ("x".repeat(65), "x".repeat(66));
    let listed = ["a.b", "a_b", "a/b", "7é", &long, &longer, "a_b"];
    let mended = ["a_b_2", "a_b", "a_b_3", "_7_", &long[..64], &format!("{}_2", &long[..62])];
    let tools = tools(odd(&listed)).await;
    assert_eq!(tools.iter().map(Tool::name).collect::<Vec<_>>(), mended);
    for (tool, name) in tools.iter().zip(listed) {
        assert_eq!(run(tool).await.unwrap(), name);
    }

    let tools = Client::command(odd(&["find"])).with_prefix("shop_").tools().await.unwrap();
    assert_eq!((tools[0].name(), run(&tools[0]).await.unwrap().as_str()), ("shop_find", "find"));
}

#[tokio::test]
async fn the_process_gets_what_it_is_given_and_little_else() {
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some(), "Cargo sets this for a test");
    let mut command = odd(&["variables"]);
    command.env("GIVEN", "1").env_remove("HOME");
    let variables = run(&tools(command).await[0]).await.unwrap();
    let has = |name| variables.split(' ').any(|variable| variable == name);
    assert_eq!(
        ["GIVEN", "PATH", "HOME", "CARGO_MANIFEST_DIR"].map(has),
        [true, true, false, false]
    );
}

#[tokio::test]
async fn a_death_leaves_the_outcome_unknown_only_of_an_action_that_was_sent() {
    let tools = tools(odd(&["die"])).await;
    assert!(matches!(run(&tools[0]).await, Err(ToolError::Unconfirmed(_))));
    expect_contains("the next call", "has stopped", &run(&tools[0]).await.unwrap_err().to_string());

    let tools = Client::command(odd(&["die"])).read_only(["die"]).tools().await.unwrap();
    assert!(matches!(run(&tools[0]).await, Err(ToolError::Failed(_))));
}

#[tokio::test]
async fn a_call_that_hangs_is_an_error_and_is_cancelled() {
    for (read_only, error) in
        [(None, ToolError::OutcomeUnknown), (Some("hang"), ToolError::TimedOut)]
    {
        let client = Client::command(odd(&["hang", "cancelled"])).read_only(read_only);
        let tools = client.tools().await.unwrap();
        let hang = tools[0].clone().with_time_limit(Duration::from_millis(200));
        assert_eq!(run(&hang).await, Err(error));
        let told = async { while run(&tools[1]).await.unwrap() != "yes" {} };
        tokio::time::timeout(Duration::from_secs(20), told).await.unwrap();
    }
}

#[tokio::test]
async fn a_failed_start_names_its_cause_and_no_secret() {
    let error = failure(Client::command(Command::new("no-such-program"))).await;
    expect_contains("the error", r#""no-such-program": No such file"#, &error);

    let mut dies = shell(r#"printf '\033[2Jbad token %s\n' "$SHOP_TOKEN" >&2 # an-argument"#);
    dies.env("SHOP_TOKEN", "not-a-real-token");
    let error = failure(Client::command(dies)).await;
    assert!(error.ends_with("Its stderr ends:\n[2Jbad token [hidden]"), "{error}");
    expect_lacks("the error", "an-argument", &error);

    let hangs = Client::command(shell("echo $$ >&2; sleep 60"));
    let error = failure(hangs.with_start_limit(Duration::from_secs(3))).await;
    expect_contains("the error", "no tools within 3s", &error);
    wait_for_the_end_of(error.lines().nth(1).unwrap());

    let error = failure(Client::command(odd(&["a"; 1001]))).await;
    expect_contains("the error", "1001 tools, and the limit is 1000", &error);
}

#[tokio::test]
async fn a_flood_on_stderr_blocks_nothing() {
    assert_eq!(run(&tools(odd(&["chatter"])).await[0]).await.unwrap(), "done");
}

/// What a call comes to when the server answers with `line`, in which `ID` is the call's id.
async fn answered_with(line: &str) -> Result<String, ToolError> {
    let mut command = odd(&["canned", "next"]);
    command.env("CANNED", line);
    let tools = tools(command).await;
    let outcome = run(&tools[0].clone().with_time_limit(Duration::from_secs(20))).await;
    assert_eq!(run(&tools[1]).await.unwrap(), "next", "after {line}");
    outcome
}

fn reply(field: &str, value: &Value) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":ID,"{field}":{value}}}"#)
}

#[tokio::test]
async fn every_kind_of_result_has_a_text() {
    let text = |text: &str| json!({"type": "text", "text": text});
    let with_data = |parts: &[Value], data| json!({"content": parts, "structuredContent": data});
    let image =
        |data| json!({"content": [{"type": "image", "data": data, "mimeType": "image/gif"}]});
    let parts = json!([
        {"type": "audio", "data": "AAAA", "mimeType": "audio/wav"},
        {"type": "resource", "resource": {"uri": "file:///a", "text": "A"}},
        {"type": "resource", "resource": {"uri": "file:///b", "blob": "AAAA"}},
        {"type": "resource_link", "uri": "file:///c", "name": "C"},
    ]);
    let shown = "[audio/wav was left out: it cannot be shown]\nfile:///a\nA\n\
                 [file:///b was left out: it cannot be shown]\n[a link to C: file:///c]";
    for (result, expected) in [
        (json!({"content": []}), "[the tool returned nothing]"),
        (json!({"content": parts}), shown),
        (image("R0lGODlh"), "[the tool returned an image]"),
        (image("AAAA"), &format!("[an image was left out: {}]", ImageError::Kind)),
        (with_data(&[], json!({"a": 1})), r#"{"a":1}"#),
        (with_data(&[], json!({"result": []})), r#"{"result":[]}"#),
        (with_data(&[text("Found 1")], json!({"a": 1})), "Found 1\n{\"a\":1}"),
        (
            with_data(&[text("Hi")], json!({"result": "Hi", "a": 1})),
            "Hi\n{\"result\":\"Hi\",\"a\":1}",
        ),
        // Data that only repeats the text.
        (with_data(&[text(r#"{ "a": 1 }"#)], json!({"a": 1})), r#"{ "a": 1 }"#),
        (with_data(&[text("Hi")], json!({"result": "Hi"})), "Hi"),
        (with_data(&[text("a"), text("2")], json!({"result": ["a", 2]})), "a\n2"),
    ] {
        assert_eq!(answered_with(&reply("result", &result)).await.unwrap(), expected);
    }
    let hello = reply("result", &json!({"content": [text("Hi")]}));
    for noise in ["Working...", "\u{feff}", "{'a': 1}\n", "{\"level\": 1}\n", "Got {\"jsonrpc\"\n"]
    {
        assert_eq!(answered_with(&format!("{noise}{hello}")).await.unwrap(), "Hi", "{noise}");
    }
}

#[tokio::test]
async fn every_kind_of_failure_reaches_the_model_with_its_cause() {
    let error = |code: i32| reply("error", &json!({"code": code, "message": "Oops"}));
    let failed = json!({"content": [], "structuredContent": {"why": "Oops"}, "isError": true});
    let asks = json!({"resultType": "input_required", "requestState": "1"});
    for (line, cause, may_have_acted) in [
        (reply("result", &failed), "Oops", false),
        (reply("result", &asks), "ask for more input", false),
        (error(-32602), "-32602: Oops", false),
        (error(-32603), "-32603: Oops", true),
        (error(-32700).replace("ID", "null"), "Oops", true),
        (reply("result", &json!({"content": 5})), "Unexpected response", true),
        (reply("error", &json!("Oops")), "Oops", true),
        (r#"{"jsonrpc":"2.0","id":ID}"#.into(), "cannot be read", true),
        (r#"{"id":ID,"result":{"content":[]}}"#.into(), "cannot be read", true),
        (r#"{"jsonrpc":"2.0","id":ID,"result":{"a":NaN}}"#.into(), "NaN", true),
        (r#"{"jsonrpc":"2.0","id":ID,"resu"#.into(), "cannot be read", true),
    ] {
        let error = answered_with(&line).await.unwrap_err();
        expect_contains(&line, cause, &error.to_string());
        assert_eq!(error.may_have_acted(), may_have_acted, "{line}");
    }
}

#[tokio::test]
async fn a_reply_that_is_too_large_fails_only_its_own_call() {
    let tools = tools(odd(&["flood", "next"])).await;
    expect_contains("the error", "16 MiB", &run(&tools[0]).await.unwrap_err().to_string());
    assert_eq!(run(&tools[1]).await.unwrap(), "next");
}

#[tokio::test]
async fn a_server_with_no_initialize_is_greeted_in_the_new_way() {
    let mut command = odd(&["version"]);
    command.env("NEW", "1");
    assert_eq!(run(&tools(command).await[0]).await.unwrap(), "2026-07-28");
}

#[test]
fn the_process_and_its_children_end_with_the_last_tool_or_with_the_runtime() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let folder = testkit::tempfile::tempdir().unwrap();
    let farewell = folder.path().join("farewell");
    let start = || {
        let mut command = odd(&["fork", "other"]);
        command.env("LINGER", "1").env("FAREWELL", &farewell);
        let tool = runtime.block_on(tools(command)).remove(0);
        (runtime.block_on(run(&tool)).unwrap(), tool)
    };

    let (ids, tool) = start();
    drop(tool);
    wait_for_the_end_of(&ids);
    assert!(farewell.exists(), "it had no time to tidy up");

    let (ids, _tool) = start();
    drop(runtime);
    wait_for_the_end_of(&ids);
}
