//! Lets langchain-rust's chains and executor use a [`Model`].

use std::{
    collections::HashMap,
    pin::Pin,
    sync::{Arc, Mutex, PoisonError},
};

use futures::Stream;
use langchain_rust::{
    language_models::{GenerateResult, LLMError, TokenUsage, llm::LLM, options::CallOptions},
    schemas::{self, FunctionCallBehavior, MessageType, ResponseFormat, StreamData},
};
use serde_json::{Value, json};

use crate::{Message, Model, ToolCall, Usage, reply::Turn};

/// langchain-rust has no way to tell a model of a bad call, so the client does, this many times.
const CORRECTIONS: usize = 2;

#[derive(Clone, Default)]
pub(crate) struct State {
    options: CallOptions,
    /// langchain-rust's calls have no room for Gemini's signatures, so they wait here, by call id.
    signatures: Arc<Mutex<HashMap<String, Value>>>,
}

#[async_trait::async_trait]
impl LLM for Model {
    async fn generate(&self, messages: &[schemas::Message]) -> Result<GenerateResult, LLMError> {
        let state = &self.langchain;
        let mut messages =
            messages.iter().map(|message| state.import(message)).collect::<Result<Vec<_>, _>>()?;
        let mut usage = Usage::default();
        for _ in 0..=CORRECTIONS {
            let mut request = self.request(&messages, &state.tools(), u64::MAX);
            state.apply_options(&mut request);
            let reply = self.send(&request).await.map_err(other)?;
            usage += reply.usage.unwrap_or_default();
            let calls = match reply.turn {
                Turn::Answer => Vec::new(),
                Turn::Calls(calls) => calls.into_iter().map(|call| state.export(call)).collect(),
                Turn::BadCall(correction) => {
                    messages.extend([
                        Message::Assistant(reply.text, vec![]),
                        Message::User(correction),
                    ]);
                    continue;
                }
                Turn::Stop(reason) => return Err(other(reason)),
            };
            if let Some(listener) = &state.options.streaming_func {
                // An error from the listener means "stop streaming", and there is no more anyway.
                let _ = listener.lock().await(reply.text.clone()).await;
            }
            let result = GenerateResult {
                generation: reply.text,
                tokens: export_usage(usage),
                ..Default::default()
            };
            return Ok(result.with_tool_calls(calls));
        }
        Err(other("the model keeps making invalid tool calls. Try another model."))
    }

    /// The whole reply, as a stream of one piece.
    async fn stream(
        &self,
        messages: &[schemas::Message],
    ) -> Result<Pin<Box<dyn Stream<Item = Result<StreamData, LLMError>> + Send>>, LLMError> {
        let result = self.generate(messages).await?;
        let piece = StreamData::new(json!(result), result.tokens, result.generation);
        Ok(Box::pin(futures::stream::iter([Ok(piece)])))
    }

    fn add_options(&mut self, options: CallOptions) {
        self.reply_tokens = options.max_tokens.map_or(self.reply_tokens, u64::from);
        self.langchain.options.merge_options(options);
    }
}

impl State {
    fn import(&self, message: &schemas::Message) -> Result<Message, LLMError> {
        if message.images.as_ref().is_some_and(|images| !images.is_empty()) {
            return Err(other("this client sends text only. Leave the images out."));
        }
        let text = message.content.clone();
        let signatures = self.signatures.lock().unwrap_or_else(PoisonError::into_inner);
        let import_call = |schemas::ToolCall { id, name, arguments }| {
            let extra_content = signatures.get(&id).cloned();
            ToolCall { id, name, arguments, extra_content }
        };
        Ok(match message.message_type {
            MessageType::SystemMessage => Message::System(text),
            MessageType::HumanMessage => Message::User(text),
            MessageType::ToolMessage => Message::Tool(message.id.clone().unwrap_or_default(), text),
            MessageType::AIMessage => Message::Assistant(
                text,
                message.parse_tool_calls().into_iter().map(import_call).collect(),
            ),
        })
    }

    fn export(&self, mut call: ToolCall) -> schemas::ToolCall {
        let mut signatures = self.signatures.lock().unwrap_or_else(PoisonError::into_inner);
        // Another conversation on this client may have used the id, and must keep its signature.
        if signatures.contains_key(&call.id) {
            call.id = format!("{}_{}", call.id, signatures.len());
        }
        if let Some(signature) = call.extra_content {
            signatures.insert(call.id.clone(), signature);
        }
        schemas::ToolCall::new(call.id, call.name, call.arguments)
    }

    fn tools(&self) -> Vec<Value> {
        let define = |tool: &schemas::FunctionDefinition| {
            let schemas::FunctionDefinition { name, description, parameters } = tool;
            let function =
                json!({"name": name, "description": description, "parameters": parameters});
            json!({"type": "function", "function": function})
        };
        self.options.functions.iter().flatten().map(define).collect()
    }

    fn apply_options(&self, request: &mut Value) {
        let options = &self.options;
        let tool_choice = options.function_call_behavior.as_ref().map(|choice| match choice {
            FunctionCallBehavior::None => json!("none"),
            FunctionCallBehavior::Auto => json!("auto"),
            FunctionCallBehavior::Named(name) => {
                json!({"type": "function", "function": {"name": name}})
            }
        });
        let response_format = options.response_format.as_ref().map(|format| match format {
            ResponseFormat::Text => json!({"type": "text"}),
            ResponseFormat::JsonObject => json!({"type": "json_object"}),
            ResponseFormat::JsonSchema { name, schema, strict, .. } => {
                let schema =
                    json!({"name": name, "schema": schema, "strict": strict == &Some(true)});
                json!({"type": "json_schema", "json_schema": schema})
            }
        });
        for (field, value) in [
            ("temperature", json!(options.temperature)),
            ("top_p", json!(options.top_p)),
            ("seed", json!(options.seed)),
            ("stop", json!(options.stop_words)),
            ("tool_choice", json!(tool_choice)),
            ("response_format", json!(response_format)),
        ] {
            if !value.is_null() {
                request[field] = value;
            }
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
