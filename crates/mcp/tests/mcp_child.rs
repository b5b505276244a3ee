//! The client, against real child processes that misbehave.
#![cfg(unix)]

use std::{process::Command, time::Duration};

use agent_mcp::Client;
use agent_tools::{Context, Tool, ToolError};
use serde_json::{Value, json};
use testkit::{expect_contains, expect_lacks};

fn approved() -> Context {
    Context::default().with_approval(true)
}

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
    assert_eq!(run(&tools[0]).await, Err(ToolError::OutcomeUnknown));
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
    let error = failure(hangs.with_start_limit(Duration::from_secs(1))).await;
    expect_contains("the error", "no tools within 1s", &error);
    wait_for_the_end_of(error.lines().nth(1).unwrap());

    let error = failure(Client::command(odd(&["a"; 1001]))).await;
    expect_contains("the error", "1001 tools, and the limit is 1000", &error);
}

#[tokio::test]
async fn a_flood_on_stderr_blocks_nothing() {
    assert_eq!(run(&tools(odd(&["chatter"])).await[0]).await.unwrap(), "done");
}

#[tokio::test]
async fn every_kind_of_reply_has_a_meaning() {
    let failed = |why: &str| Err(ToolError::Failed(why.into()));
    let text = json!({"type": "text", "text": "Hi"});
    let parts = json!([
        {"type": "image", "data": "AAAA", "mimeType": "image/png"},
        {"type": "resource", "resource": {"uri": "file:///a", "text": "A"}},
        {"type": "resource", "resource": {"uri": "file:///b", "blob": "AAAA"}},
        {"type": "resource_link", "uri": "file:///c", "name": "C"},
    ]);
    let shown = "[image/png was left out: only text can be shown]\nfile:///a\nA\n\
                 [file:///b was left out: only text can be shown]\n[a link to C: file:///c]";
    for (field, reply, expected) in [
        ("result", json!({"content": []}), Ok("[the tool returned nothing]")),
        ("result", json!({"content": [], "structuredContent": {"a": 1}}), Ok(r#"{"a":1}"#)),
        ("result", json!({"content": [text], "structuredContent": {"a": 1}}), Ok("Hi")),
        ("result", json!({"content": parts}), Ok(shown)),
        ("result", json!({"content": [text], "isError": true}), failed("Hi")),
        ("result", json!({"content": 5}), Err(ToolError::OutcomeUnknown)),
        ("error", json!({"code": -32603, "message": "Oops"}), Err(ToolError::OutcomeUnknown)),
        (
            "error",
            json!({"code": -32602, "message": "No"}),
            failed("the tool's server failed: Mcp error: -32602: No"),
        ),
    ] {
        let mut command = odd(&["canned"]);
        command.env("CANNED", format!(r#""{field}":{reply}"#));
        assert_eq!(run(&tools(command).await[0]).await, expected.map(str::to_owned), "{reply}");
    }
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
