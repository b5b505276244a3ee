//! What `tracing` is told.

use std::{
    fmt::Debug,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use agent_loop::{Agent, Model, Toolbox, Verdict};
use agent_tools::http::{Http, Key};
use serde_json::json;
use testkit::{Reply, Server, chat, expect_contains, expect_lacks};
use tracing::{
    Event, Metadata, Subscriber,
    field::{Field, Visit},
    span,
};

use crate::{Log, pay};

/// Notes the name and the fields of each of our spans.
struct Spans(Log, AtomicU64);

impl Visit for Log {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.add(format!("{field}={value:?}"));
    }
    fn record_u64(&mut self, field: &Field, _: u64) {
        panic!("OpenTelemetry would export {field} as a string");
    }
}

impl Subscriber for Spans {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("agent_")
    }
    fn new_span(&self, span: &span::Attributes<'_>) -> span::Id {
        let id = span::Id::from_u64(self.1.fetch_add(1, Relaxed));
        self.0.add(format!("span {}", span.metadata().name()));
        self.record(&id, &span::Record::new(span.values()));
        id
    }
    fn record(&self, _: &span::Id, values: &span::Record<'_>) {
        values.record(&mut self.0.clone());
    }
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[tokio::test]
async fn spans_have_names_and_counts_but_no_prompt_or_key() {
    let log = Log::default();
    // With only one subscriber, tracing takes a span that another test reaches first to be unwanted.
    let _second = tracing::Dispatch::new(Spans(Log::default(), AtomicU64::new(1)));
    let _guard = tracing::subscriber::set_default(Spans(log.clone(), AtomicU64::new(1)));
    let call = json!({"function": {"name": "pay", "arguments": {"amount": 4_000_004}}});
    let usage = json!({"prompt_tokens": 11, "completion_tokens": 3});
    let server = Server::start([
        Reply::json(&json!({"choices": [{"message": {"tool_calls": [call]}}], "usage": usage})),
        Reply::status(400, json!({"error": {"message": "private question"}})),
        chat::answer("Unused."),
    ]);
    let model =
        Model::at(&Http::live(), server.url(), "m").with_key(Key::new("KEY", "private-key"));
    let tools = Toolbox::from([pay(Log::default())]).with_approver(|_, _| Verdict::Approve);
    Agent::new(model, "private rules", tools).run("private question").await.unwrap_err();

    let lines = log.lines();
    let names = Vec::from_iter(lines.iter().filter_map(|line| line.strip_prefix("span ")));
    assert_eq!(names, ["invoke_agent", "chat", "execute_tool", "chat"]);
    let all = lines.join("\n");
    for field in [
        r#"gen_ai.request.model="m""#,
        r#"gen_ai.tool.name="pay""#,
        "gen_ai.usage.input_tokens=11",
        r#"otel.status_code="ERROR""#,
        r#"error.type="Refused""#,
    ] {
        expect_contains("the spans", field, &all);
    }
    ["private", "4000004"].iter().for_each(|secret| expect_lacks("the spans", secret, &all));
}

#[tokio::test]
async fn the_spans_of_a_resumed_turn_count_each_token_once() {
    let log = Log::default();
    let _second = tracing::Dispatch::new(Spans(Log::default(), AtomicU64::new(1)));
    let _guard = tracing::subscriber::set_default(Spans(log.clone(), AtomicU64::new(1)));
    let model = Model::from_fn(|_| {
        let mut reply = agent_loop::Reply::call("pay", json!({"amount": 5}));
        reply.usage = Some(agent_loop::Usage::new(11, 3));
        Ok(reply)
    });
    let tools = Toolbox::from([pay(Log::default())]).with_deferred_approval();
    let agent = Agent::new(model, "Pay.", tools);
    let mut run = agent.run("Pay twice.").await.unwrap();
    run.decide(&run.waiting()[0].id, Verdict::Approve).unwrap();
    agent.resume(&mut run).await.unwrap();

    let lines = log.lines();
    let counts = lines.iter().filter_map(|line| line.strip_prefix("gen_ai.usage.input_tokens="));
    // Each of the two has a request's span, and its own.
    assert_eq!(Vec::from_iter(counts), ["11"; 4]);
}
