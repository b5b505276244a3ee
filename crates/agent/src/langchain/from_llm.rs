//! Lets the loop use any of langchain-rust's models.

use std::fmt;

use futures::TryStreamExt;
use langchain_rust::{
    language_models::{GenerateResult, LLMEvent, llm::LLM, options::CallOptions},
    schemas::{self, FunctionCallBehavior, FunctionDefinition},
};
use serde_json::Value;

use crate::{
    Backend, Finish, Message, Model, ModelError, Reply, Request, ToolCall, ToolChoice, Usage,
};

impl Model {
    /// Any langchain-rust `LLM`. Give it no functions of its own: the agent adds its tools.
    ///
    /// That interface has no reasoning effort or extra fields, so setting one is an error. It can
    /// require only a named tool, so [`ToolChoice::Required`] works only if there is exactly one
    /// tool. It does not say why a reply ended, so a reply that used all its tokens counts as cut
    /// off.
    pub fn from_langchain(llm: impl Into<Box<dyn LLM>>) -> Self {
        Self::from_backend(Llm(llm.into()))
    }
}

struct Llm(Box<dyn LLM>);

#[async_trait::async_trait]
impl Backend for Llm {
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        // Most of langchain-rust's clients would silently drop an image.
        if request.messages.iter().any(Message::is_image) {
            return Err(ModelError::NoImages { model: self.to_string() });
        }
        let mut llm = self.0.clone_box();
        llm.add_options(options(request)?);
        let messages: Vec<_> = request.messages.iter().filter_map(export).collect();
        if !request.is_streamed() {
            return Ok(import(llm.generate(&messages).await.map_err(ModelError::other)?, request));
        }
        let mut events = llm.generate_stream(&messages);
        while let Some(event) = events.try_next().await.map_err(ModelError::other)? {
            match event {
                LLMEvent::Text(text) => request.show(&text),
                LLMEvent::Done(result) => return Ok(import(result, request)),
                _ => {}
            }
        }
        Err(ModelError::BrokenOff {
            endpoint: self.to_string(),
            cause: "the stream ended early".into(),
        })
    }
}

fn options(request: Request<'_>) -> Result<CallOptions, ModelError> {
    let settings = request.settings;
    if settings.reasoning_effort.is_some() || !settings.extra.is_empty() {
        return Err(ModelError::other(
            "a langchain-rust model takes no reasoning effort or extra fields. Leave them out.",
        ));
    }
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let define = |tool: &Value| FunctionDefinition {
        name: text(&tool["function"]["name"]),
        description: text(&tool["function"]["description"]),
        parameters: tool["function"]["parameters"].clone(),
    };
    let functions: Vec<_> = request.tools.iter().map(define).collect();
    let function_call_behavior = match (request.tool_choice, &functions[..]) {
        (ToolChoice::Tool(name), _) | (ToolChoice::Required, [FunctionDefinition { name, .. }]) => {
            Some(FunctionCallBehavior::Named(name.clone()))
        }
        (ToolChoice::None, [_, ..]) => Some(FunctionCallBehavior::None),
        _ => None,
    };
    Ok(CallOptions {
        max_tokens: Some(request.max_tokens.try_into().unwrap_or(u32::MAX)),
        temperature: settings.temperature.map(|temperature| temperature as f32),
        seed: settings.seed.map(|seed| seed as usize),
        functions: Some(functions).filter(|functions| !functions.is_empty()),
        function_call_behavior,
        ..CallOptions::default()
    })
}

fn export(message: &Message) -> Option<schemas::Message> {
    Some(match message {
        Message::System(text) => schemas::Message::new_system_message(text),
        Message::User(text) | Message::Note(_, text) => schemas::Message::new_human_message(text),
        Message::Tool(id, result) => schemas::Message::new_tool_message(result, id),
        Message::Assistant(text, calls) if calls.is_empty() => {
            schemas::Message::new_ai_message(text)
        }
        Message::Assistant(text, _) => schemas::Message::new_ai_message(text)
            .with_tool_calls(message.to_json()["tool_calls"].take()),
        Message::Image(_) | Message::Reasoning(_) => return None,
    })
}

fn import(result: GenerateResult, request: Request<'_>) -> Reply {
    let call = |call: schemas::ToolCall| ToolCall {
        id: call.id,
        ..ToolCall::new(&call.name, call.arguments)
    };
    let usage =
        result.tokens.map(|it| Usage::new(it.prompt_tokens.into(), it.completion_tokens.into()));
    let is_cut_off = usage.is_some_and(|usage| usage.completion_tokens >= request.max_tokens);
    Reply {
        // When there are calls, `generation` only repeats them as JSON.
        text: if result.tool_calls.is_empty() { result.generation } else { String::new() },
        calls: result.tool_calls.into_iter().map(call).collect(),
        finish: if is_cut_off { Finish::CutOff } else { Finish::Done },
        usage,
        ..Reply::default()
    }
}

impl fmt::Display for Llm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a langchain-rust model")
    }
}
