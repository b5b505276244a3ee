//! The feature `otel`, against a collector on loopback.

use std::time::Duration;

use testkit::{expect_contains, expect_lacks};
use tokio::{io::AsyncReadExt, net::TcpListener};

use crate::service::*;

#[tokio::test]
async fn a_turns_spans_reach_the_collector_without_what_was_said() {
    expect_export("OTEL_EXPORTER_OTLP_ENDPOINT", "", "POST /v1/traces ").await;
}

#[tokio::test]
async fn the_variable_for_traces_alone_gives_the_whole_address() {
    expect_export("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "/spans", "POST /spans ").await;
}

async fn expect_export(variable: &str, path: &str, request_line: &str) {
    let collector = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}{path}", collector.local_addr().unwrap());
    let folder = folder()
        .env(variable, &endpoint)
        .env("NO_PROXY", "127.0.0.1")
        // Only the shutdown sends the spans, so they come in one request.
        .env("OTEL_BSP_SCHEDULE_DELAY", "600000");
    let service = Service::start(&folder, model(Duration::ZERO).url(), &[]);
    send(service.begin("Find 18")).await;
    service.signal("-TERM");

    let accepted = tokio::time::timeout(Duration::from_secs(60), collector.accept()).await;
    let (mut socket, mut request) = (accepted.unwrap().unwrap().0, Vec::new());
    // It gets no response, so the exporter gives up and closes the connection.
    let _ = socket.read_to_end(&mut request).await;
    // Protocol Buffers keep text as it is.
    let request = String::from_utf8_lossy(&request);
    for part in [request_line, "support-desk", "invoke_agent", "execute_tool find_order"] {
        expect_contains("the export", part, &request);
    }
    for part in ["Find 18", "Chain wax", &service.customers[0]] {
        expect_lacks("the export", part, &request);
    }
}
