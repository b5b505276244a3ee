//! `tracing` spans, named by OpenTelemetry's conventions for generative AI.
//!
//! They hold names and counts. No message, argument, result or error text goes into one.

use std::fmt::Debug;

use tracing::{Span, field::Empty, info_span};

use crate::{Cause, Error, Model, Request, Run, ToolCall, Usage};

pub(crate) fn agent(model: &Model, run: &Run) -> Span {
    info_span!(
        "invoke_agent",
        gen_ai.operation.name = "invoke_agent",
        gen_ai.provider.name = model.names().0,
        gen_ai.request.model = model.names().1,
        gen_ai.conversation.id = run.id(),
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        gen_ai.usage.reasoning.output_tokens = Empty,
        otel.status_code = Empty,
        "error.type" = Empty,
    )
}

pub(crate) fn chat(model: &Model, request: &Request<'_>) -> Span {
    info_span!(
        "chat",
        otel.name = format!("chat {}", model.names().1),
        otel.kind = "client",
        gen_ai.operation.name = "chat",
        gen_ai.provider.name = model.names().0,
        gen_ai.request.model = model.names().1,
        gen_ai.request.max_tokens = integer(request.max_tokens),
        gen_ai.request.temperature = request.settings.temperature,
        gen_ai.request.seed = request.settings.seed.map(integer),
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        gen_ai.usage.reasoning.output_tokens = Empty,
        otel.status_code = Empty,
        "error.type" = Empty,
    )
}

pub(crate) fn tool(call: &ToolCall) -> Span {
    info_span!(
        "execute_tool",
        otel.name = format!("execute_tool {}", call.name),
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = call.name,
        gen_ai.tool.call.id = call.id,
        otel.status_code = Empty,
        "error.type" = Empty,
    )
}

pub(crate) fn record_usage(span: &Span, usage: Usage) {
    span.record("gen_ai.usage.input_tokens", integer(usage.prompt_tokens));
    span.record("gen_ai.usage.output_tokens", integer(usage.completion_tokens));
    span.record("gen_ai.usage.cache_read.input_tokens", integer(usage.cached_tokens));
    span.record("gen_ai.usage.reasoning.output_tokens", integer(usage.reasoning_tokens));
}

/// OpenTelemetry has no unsigned integer, and its exporter would make a string of one.
fn integer(count: u64) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

pub(crate) fn record_failure(span: &Span, error: &Error) {
    match &error.cause {
        Cause::Model(error) => record_error(span, error),
        cause => record_error(span, cause),
    }
}

/// Records only the error's variant name, because the rest can quote a prompt.
pub(crate) fn record_error(span: &Span, error: &impl Debug) {
    let error = format!("{error:?}");
    span.record("otel.status_code", "ERROR");
    span.record("error.type", error.split(|c: char| !c.is_alphanumeric()).next());
}
