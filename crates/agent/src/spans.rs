//! `tracing` spans, named by OpenTelemetry's conventions for generative AI.
//!
//! They hold names and counts. No message, argument, result or error text goes into one.

use std::fmt::Debug;

use tracing::{Span, field::Empty, info_span};

use crate::{Model, Request, Run, ToolCall, Usage};

pub(crate) fn agent(model: &Model, run: &Run) -> Span {
    info_span!(
        "invoke_agent",
        gen_ai.operation.name = "invoke_agent",
        gen_ai.provider.name = model.names().0,
        gen_ai.request.model = model.names().1,
        gen_ai.conversation.id = run.id(),
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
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
        gen_ai.request.max_tokens = request.max_tokens,
        gen_ai.request.temperature = request.settings.temperature,
        gen_ai.request.seed = request.settings.seed,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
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
        "error.type" = Empty,
    )
}

pub(crate) fn record_usage(span: &Span, usage: Usage) {
    span.record("gen_ai.usage.input_tokens", usage.prompt_tokens);
    span.record("gen_ai.usage.output_tokens", usage.completion_tokens);
}

/// Only the variant's name: the rest can quote a prompt.
pub(crate) fn record_error(span: &Span, error: &impl Debug) {
    let error = format!("{error:?}");
    span.record("error.type", error.split(|c: char| !c.is_alphanumeric()).next());
}
