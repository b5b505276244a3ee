//! The server over HTTP: whom it lets in, and when it stops work.

use std::time::Duration;

use agent_mcp::{Client, Error, Listener, Server};
use agent_tools::{Tool, ToolError, http::Key, tool};
use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};
use testkit::{expect_contains, expect_lacks};
use tokio::{sync::mpsc, time::timeout};

const TOKEN: &str = "not-a-real-token";
const PATIENCE: Duration = Duration::from_secs(30);

/// Count the bytes in a text.
#[tool]
fn measure(
    /// The text.
    text: String,
) -> usize {
    text.len()
}

fn key(token: &str) -> Key {
    Key::new("SHOP_TOKEN", token)
}

async fn listen(key: Option<Key>) -> Listener {
    Listener::bind(([127, 0, 0, 1], 0), key).await.unwrap()
}

fn serve(tool: Tool, listener: Listener) -> String {
    let url = listener.url();
    tokio::spawn(Server::new([tool]).serve_http(listener));
    url
}

fn post(url: &str, body: String) -> RequestBuilder {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let request = client.post(url).header("accept", "application/json, text/event-stream");
    request.header("content-type", "application/json").body(body)
}

/// A call in version 2026-07-28, which needs no greeting before it.
fn call(url: &str, name: &str, arguments: Value) -> RequestBuilder {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"name": name, "arguments": arguments, "_meta": meta});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let request = post(url, body.to_string()).header("mcp-protocol-version", "2026-07-28");
    request.header("mcp-method", "tools/call").header("mcp-name", name)
}

async fn with_header(url: &str, name: &str, value: &str) -> Response {
    call(url, "measure", json!({"text": "a"})).header(name, value).send().await.unwrap()
}

#[tokio::test]
async fn a_token_is_needed_on_every_request() {
    let url = serve(measure(), listen(Some(key(TOKEN))).await);
    let tools = Client::url(&url).with_key(key(TOKEN)).read_only(["measure"]).tools().await;
    assert_eq!(tools.unwrap()[0].call(r#"{"text": "abc"}"#).await.unwrap(), "3");
    for client in [Client::url(&url), Client::url(&url).with_key(key("another-token"))] {
        expect_contains("the error", "wants a key", &client.tools().await.unwrap_err().to_string());
    }

    for (header, status) in [
        (format!("bearer {TOKEN}"), 200),
        (format!("Bearer {TOKEN}s"), 401),
        (format!("Bearer {}", &TOKEN[..5]), 401),
        (format!("Bearer {}", TOKEN.to_uppercase()), 401),
        (format!("Digest {TOKEN}"), 401),
        (TOKEN.into(), 401),
        ("Bearer".into(), 401),
    ] {
        let reply = with_header(&url, "authorization", &header).await;
        assert_eq!(reply.status(), status, "{header}");
        expect_lacks("the reply", TOKEN, &reply.text().await.unwrap());
    }
}

#[tokio::test]
async fn a_page_or_a_name_from_elsewhere_is_refused() {
    let url = serve(measure(), listen(None).await.allow_hosts(["tools.example"]));
    for (name, value, status) in [
        ("origin", "http://localhost:3000", 200),
        ("origin", "http://[::1]:3000", 200),
        ("origin", "https://other.example", 403),
        ("origin", "http://localhost.other.example", 403),
        ("origin", "null", 403),
        ("host", "localhost:1", 200),
        ("host", "[::1]:1", 200),
        ("host", "Tools.example", 200),
        ("host", "other.example", 403),
        ("host", "127.0.0.1.other.example", 403),
    ] {
        assert_eq!(with_header(&url, name, value).await.status(), status, "{name}: {value}");
    }
}

#[tokio::test]
async fn a_bad_request_is_refused_and_the_server_goes_on() {
    let url = serve(measure(), listen(None).await);
    for body in ["not JSON".to_owned(), "[".repeat(100_000)] {
        assert!(post(&url, body).send().await.unwrap().status().is_client_error());
    }
    let elsewhere = post(&url.replace("/mcp", "/"), "{}".into()).send().await.unwrap();
    assert_eq!(elsewhere.status(), 404);

    let measure = Client::url(url + "/").tools().await.unwrap().remove(0);
    let approved = agent_tools::Context::default().with_approval(true);
    let of_size = |bytes| measure.run_with(json!({"text": "a".repeat(bytes)}), approved.clone());
    let too_large = of_size(4 << 20).await;
    assert!(
        matches!(&too_large, Err(ToolError::Failed(why)) if why.contains("413")),
        "{too_large:?}"
    );
    assert_eq!(of_size(4_000_000).await.unwrap(), "4000000");
}

#[tokio::test]
async fn a_port_that_cannot_be_opened_safely_is_not_opened() {
    let open_to_all = Listener::bind(([0, 0, 0, 0], 0), None).await;
    assert!(matches!(open_to_all, Err(Error::NeedsKey(_))));

    let error = Listener::bind(([127, 0, 0, 1], 0), Some(key("two words"))).await.unwrap_err();
    expect_contains("the error", "SHOP_TOKEN", &error.to_string());
    expect_lacks("a listener", TOKEN, &format!("{:?}", listen(Some(key(TOKEN))).await));

    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let error = Listener::bind(taken.local_addr().unwrap(), None).await.unwrap_err();
    expect_contains("the error", "Try another address", &error.to_string());
}

/// A tool that never ends. It reports when a call starts, and when that call is stopped.
fn endless(name: &str) -> (Tool, mpsc::UnboundedReceiver<&'static str>) {
    struct Running(mpsc::UnboundedSender<&'static str>);
    impl Drop for Running {
        fn drop(&mut self) {
            let _ = self.0.send("stopped");
        }
    }
    let (report, reports) = mpsc::unbounded_channel();
    let tool = Tool::from_schema(name, "Wait.", json!({"type": "object"}), move |_, _| {
        let running = Running(report.clone());
        async move {
            running.0.send("started").unwrap();
            std::future::pending::<Result<String, ToolError>>().await
        }
    });
    (tool, reports)
}

/// Gives `call` up once the tool has started, and expects the tool to stop.
async fn give_up(call: impl Future, reports: &mut mpsc::UnboundedReceiver<&'static str>) {
    tokio::select! {
        _ = call => panic!("the call ended"),
        report = reports.recv() => assert_eq!(report, Some("started")),
    }
    assert_eq!(timeout(PATIENCE, reports.recv()).await, Ok(Some("stopped")));
}

#[tokio::test]
async fn a_call_that_its_client_gives_up_is_stopped() {
    let (tool, mut reports) = endless("endless");
    let (ours, theirs) = tokio::io::duplex(4096);
    tokio::spawn(Server::new([tool.clone()]).serve_on(theirs));
    let url = serve(tool, listen(None).await);

    for client in [Client::stream(ours), Client::url(&url)] {
        let tools = client.read_only(["endless"]).tools().await.unwrap();
        give_up(tools[0].call("{}"), &mut reports).await;
    }
    // In version 2026-07-28, a client cancels by hanging up.
    let hangs_up = async { call(&url, "endless", json!({})).send().await.unwrap().text().await };
    give_up(hangs_up, &mut reports).await;
}

#[tokio::test]
async fn an_action_that_its_client_gives_up_goes_on() {
    let ((action, mut of_action), (reader, mut of_reader)) = (endless("act"), endless("read"));
    let (ours, theirs) = tokio::io::duplex(4096);
    tokio::spawn(Server::new([action.into_action(), reader]).allow_actions().serve_on(theirs));
    let tools = Client::stream(ours).read_only(["act", "read"]).tools().await.unwrap();

    tokio::select! {
        _ = tools[0].call("{}") => panic!("the call ended"),
        report = of_action.recv() => assert_eq!(report, Some("started")),
    }
    // Once this later call has been stopped, the server has heard of the first one too.
    give_up(tools[1].call("{}"), &mut of_reader).await;
    assert!(of_action.is_empty());
}
