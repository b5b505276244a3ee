//! Lets langchain-rust's chains and executor use a [`Model`].

use std::pin::Pin;

use agent_tools::Image;
use futures::{Stream, StreamExt, TryStreamExt, channel::mpsc, future::ready, stream};
use langchain_rust::{
    language_models::{
        GenerateResult, LLMError, LLMEvent, LLMEventStream, TokenUsage, llm::LLM,
        options::CallOptions,
    },
    schemas::{self, FunctionCallBehavior, MessageType, ResponseFormat, StreamData},
};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{
    Message, Model, Request, ToolCall, ToolChoice, Usage,
    model::{backend::Shown, message::CallIds, next::Next, thinking::Speech},
};

/// langchain-rust has no way to tell a model of a bad call, so this adapter does, up to this many
/// times.
const CORRECTIONS: usize = 2;
/// langchain-rust's calls have no field for reasoning, so it is added to the id, after this mark.
const ECHO_MARK: &str = "#echo=";

#[async_trait::async_trait]
impl LLM for Model {
    async fn generate(&self, messages: &[schemas::Message]) -> Result<GenerateResult, LLMError> {
        let Some(listener) = &self.options.streaming_func else {
            return self.converse(messages, None).await;
        };
        let (mut events, mut is_listening) = (self.generate_stream(messages), true);
        while let Some(event) = events.try_next().await? {
            match event {
                // An error from the listener means "stop streaming".
                LLMEvent::Text(text) if is_listening => {
                    is_listening = listener.lock().await(text).await.is_ok();
                }
                LLMEvent::Done(result) => return Ok(result),
                _ => {}
            }
        }
        Err(other("the reply ended early. Ask again."))
    }

    fn generate_stream<'a>(&'a self, messages: &'a [schemas::Message]) -> LLMEventStream<'a> {
        let (model, messages) = (self.clone(), messages.to_vec());
        Box::pin(events(model, messages))
    }

    /// The text as it comes. The last piece has the usage, and any calls.
    async fn stream(
        &self,
        messages: &[schemas::Message],
    ) -> Result<Pin<Box<dyn Stream<Item = Result<StreamData, LLMError>> + Send>>, LLMError> {
        let piece = |event| match event {
            LLMEvent::Text(text) => StreamData::new(json!(text), None, text),
            LLMEvent::Done(result) => {
                let calls = if result.has_tool_calls() { &result.generation } else { "" };
                StreamData::new(json!(result), result.tokens.clone(), calls)
            }
            _ => StreamData::new(Value::Null, None, ""),
        };
        // A request that is refused fails here, and not inside the stream.
        let mut pieces = Box::pin(events(self.clone(), messages.to_vec()).map_ok(piece));
        let first = pieces.try_next().await?;
        Ok(Box::pin(stream::iter(first.map(Ok)).chain(pieces)))
    }

    fn add_options(&mut self, options: CallOptions) {
        self.options.merge_options(options.clone());
        if let Some(tokens) = options.max_tokens {
            *self = self.clone().with_reply_tokens(tokens.into());
        }
        // Converts through text, so that 0.7 does not become 0.699999988.
        let widen = |number: f32| number.to_string().parse::<f64>().ok();
        let settings = &mut self.settings;
        settings.temperature = options.temperature.and_then(widen).or(settings.temperature);
        settings.seed = options.seed.map(|seed| seed as u64).or(settings.seed);
        let extra = [
            ("top_p", json!(options.top_p.and_then(widen))),
            ("stop", json!(self.options.stop_words)),
            ("response_format", json!(options.response_format.as_ref().map(response_format))),
        ];
        let given = extra.into_iter().filter(|(_, value)| !value.is_null());
        settings.extra.extend(given.map(|(field, value)| (field.into(), value)));
    }
}

/// The text as it comes, and then the whole result.
fn events(
    model: Model,
    messages: Vec<schemas::Message>,
) -> impl Stream<Item = Result<LLMEvent, LLMError>> + Send {
    let (sender, receiver) = mpsc::unbounded();
    let work = async move {
        let show = |text: &str| _ = sender.unbounded_send(Ok(LLMEvent::Text(text.into())));
        let result = model.converse(&messages, Some(&show)).await;
        _ = sender.unbounded_send(result.map(LLMEvent::Done));
    };
    // `work` yields no items. It is in the stream so that polling the stream runs it.
    stream::select(receiver, stream::once(work).filter_map(|()| ready(None)))
}

impl Model {
    async fn converse(
        &self,
        messages: &[schemas::Message],
        show: Option<&(dyn Fn(&str) + Send + Sync)>,
    ) -> Result<GenerateResult, LLMError> {
        let mut messages = Vec::from_iter(messages.iter().flat_map(import));
        let tools: Vec<_> = self.options.functions.iter().flatten().map(define).collect();
        let tool_choice = match &self.options.function_call_behavior {
            Some(FunctionCallBehavior::None) => ToolChoice::None,
            Some(FunctionCallBehavior::Named(name)) => ToolChoice::Tool(name.clone()),
            Some(FunctionCallBehavior::Auto) | None => ToolChoice::Auto,
        };
        let mut usage = Usage::default();
        for _ in 0..=CORRECTIONS {
            let speech = Mutex::new(Speech::default());
            let listener = |piece: Shown<'_>| {
                let Shown::Text(piece) = piece else { return };
                let text = speech.lock().hear(piece);
                show.iter().filter(|_| !text.is_empty()).for_each(|show| show(&text));
            };
            let request = self.request(&messages, &tools, &tool_choice);
            let request = Request { listener: show.map(|_| &listener as _), ..request };
            let reply = self.reply(request).await.map_err(other)?;
            usage += reply.usage.unwrap_or_default();
            let (text, mut calls) = match Next::of(reply, &tools) {
                (text, Next::Answer) => (text, Vec::new()),
                (text, Next::Calls(calls)) => (text, calls),
                (text, Next::SendBack(correction)) => {
                    messages.extend([Message::Assistant(text, vec![]), Message::note(correction)]);
                    continue;
                }
                (_, Next::Stop(reason)) => return Err(other(reason)),
            };
            // A server that ignores `stream` gives all its text at once.
            if !speech.lock().has_begun && calls.is_empty() {
                show.iter().for_each(|show| show(&text));
            }
            CallIds::default().make_unique(&messages, &mut calls);
            let (generation, tokens) = (text, export_usage(usage));
            let result = GenerateResult { generation, tokens, ..Default::default() };
            return Ok(result.with_tool_calls(calls.into_iter().map(export).collect()));
        }
        Err(other("the model keeps making invalid tool calls. Try another model."))
    }
}

fn import(message: &schemas::Message) -> impl Iterator<Item = Message> {
    let split = |id: &str| match id.split_once(ECHO_MARK) {
        Some((id, echo)) => (id.to_owned(), serde_json::from_str(echo).ok()),
        None => (id.to_owned(), None),
    };
    let import_call = |schemas::ToolCall { id, name, arguments }| {
        let (id, reasoning) = split(&id);
        ToolCall { id, name, arguments, reasoning }
    };
    let text = message.content.clone();
    let said = match message.message_type {
        MessageType::SystemMessage => Message::System(text),
        MessageType::HumanMessage => Message::User(text),
        MessageType::ToolMessage => {
            Message::Tool(split(message.id.as_deref().unwrap_or_default()).0, text)
        }
        MessageType::AIMessage => Message::Assistant(
            text,
            message.parse_tool_calls().into_iter().map(import_call).collect(),
        ),
    };
    let images = message.images.iter().flatten().map(|image| Image::at(&image.image_url));
    [said].into_iter().chain(images.map(Message::Image))
}

fn export(ToolCall { id, name, arguments, reasoning }: ToolCall) -> schemas::ToolCall {
    let echo = reasoning.map(|echo| format!("{ECHO_MARK}{}", json!(echo)));
    schemas::ToolCall::new(id + &echo.unwrap_or_default(), name, arguments)
}

fn define(tool: &schemas::FunctionDefinition) -> Value {
    let schemas::FunctionDefinition { name, description, parameters } = tool;
    let function = json!({"name": name, "description": description, "parameters": parameters});
    json!({"type": "function", "function": function})
}

fn response_format(format: &ResponseFormat) -> Value {
    match format {
        ResponseFormat::Text => json!({"type": "text"}),
        ResponseFormat::JsonObject => json!({"type": "json_object"}),
        ResponseFormat::JsonSchema { name, schema, strict, .. } => {
            let schema = json!({"name": name, "schema": schema, "strict": strict == &Some(true)});
            json!({"type": "json_schema", "json_schema": schema})
        }
    }
}

fn export_usage(usage: Usage) -> Option<TokenUsage> {
    Some(TokenUsage {
        prompt_tokens: usage.prompt_tokens.try_into().ok()?,
        completion_tokens: usage.completion_tokens.try_into().ok()?,
        total_tokens: usage.total_tokens.try_into().ok().filter(|&total| total > 0)?,
    })
}

fn other(error: impl ToString) -> LLMError {
    LLMError::OtherError(error.to_string())
}
