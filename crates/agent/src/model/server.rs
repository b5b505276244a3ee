//! The back end for servers that speak OpenAI's chat format, and what each of them insists on.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use agent_http::{Endpoint, Http, Key, Refusal, RefusalKind, setting};
use serde_json::{Value, json};

use super::{
    chat_format::{self, text_of},
    provider::Defaults,
};
use crate::{Backend, Finish, ModelError, Reply, Request, ToolCall, ToolChoice, message::Echo};

/// DeepSeek and OpenRouter want these back beside a call. Groq and Mistral refuse them.
const REASONING_FIELDS: [&str; 2] = ["reasoning_content", "reasoning_details"];
/// How servers say that they do not take a field.
const UNKNOWN_FIELD: [&str; 4] = ["extra", "support", "unrecognized", "unknown"];
/// On a CPU, loading a model and reading a long prompt take minutes.
const OLLAMA_TIMEOUT: Duration = Duration::from_secs(600);
const OLLAMA_CONTEXT_TOKENS: u64 = 4096;

#[derive(Clone)]
pub(super) struct Server {
    http: Http,
    pub defaults: Defaults,
    pub base_url: String,
    pub key: Option<Key>,
    pub model: String,
    refuses: Arc<Refuses>,
}

/// Fields that this server has refused, and that a request can do without.
#[derive(Default)]
struct Refuses {
    stream_options: AtomicBool,
    reply_limit: AtomicBool,
    /// DeepSeek does while its model thinks, which by default it always does.
    tool_choice: AtomicBool,
}

#[async_trait::async_trait]
impl Backend for Server {
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        let (endpoint, show) = (self.endpoint(), |text: &str| request.show(text));
        loop {
            let sent = self.body(request);
            let refusal = match self.http.post_streamed(&endpoint, &sent, &show).await {
                Ok(body) => {
                    let unexpected = || ModelError::unexpected(&endpoint, "a chat completion");
                    return self.read(&body).ok_or_else(unexpected);
                }
                Err(ModelError::Refused(refusal)) => refusal,
                Err(error) => return Err(error),
            };
            let finish = match refusal.kind {
                // These come as errors, but are the model's doing.
                RefusalKind::ToolCall => Finish::BadCall(refusal.message.clone()),
                RefusalKind::CutOff => Finish::CutOff,
                // A request that ran at the same time may have learnt it first.
                _ if self.learn_from(&refusal) || self.body(request) != sent => continue,
                _ => return Err(ModelError::Refused(refusal)),
            };
            let attempt = text_of(&refusal.body["error"]["failed_generation"]);
            let usage = chat_format::read_usage(&refusal.body["usage"]);
            return Ok(Reply { finish, usage, ..Reply::text(attempt) });
        }
    }
}

impl Server {
    pub fn new(http: &Http, defaults: Defaults, key: Option<Key>) -> Self {
        let (base_url, model) = (defaults.base_url.into(), defaults.model.into());
        Self { http: http.clone(), defaults, base_url, key, model, refuses: Arc::default() }
    }

    fn body(&self, mut request: Request<'_>) -> Value {
        if self.refuses.tool_choice.load(Relaxed) {
            request.tool_choice = &ToolChoice::Auto;
        }
        let settings = request.settings;
        // At its default effort, gpt-oss can think a small reply limit away and say nothing.
        let low = self.model.contains("gpt-oss").then_some("low");
        let wants_usage = request.is_streamed() && !self.refuses.stream_options.load(Relaxed);
        let parts = [
            json!({"model": self.model}),
            chat_format::conversation(request, |message, calls| self.echo(message, calls)),
            json!({
                self.reply_limit(): request.max_tokens,
                "temperature": settings.temperature,
                "seed": settings.seed,
                "reasoning_effort": settings.reasoning_effort.as_deref().or(low),
                "stream": request.is_streamed().then_some(true),
                "stream_options": wants_usage.then(|| json!({"include_usage": true})),
            }),
            settings.extra.clone().into(),
        ];
        let mut body = serde_json::Map::new();
        for part in parts {
            if let Value::Object(fields) = part {
                body.extend(fields);
            }
        }
        body.retain(|_, value| !value.is_null());
        body.into()
    }

    /// The limit on a reply has two names, and some servers know only one.
    fn reply_limit(&self) -> &'static str {
        match (self.defaults.reply_limit.0, self.refuses.reply_limit.load(Relaxed)) {
            (usual, false) => usual,
            ("max_tokens", true) => "max_completion_tokens",
            (_, true) => "max_tokens",
        }
    }

    /// Whether `refusal` is the first of a field that can go, so that it is worth asking again.
    fn learn_from(&self, refusal: &Refusal) -> bool {
        let said = refusal.body.to_string().to_lowercase();
        let is_unknown = matches!(refusal.status, 400 | 404 | 422)
            && UNKNOWN_FIELD.iter().any(|words| said.contains(words));
        let is_news = |field, refused: &AtomicBool| {
            is_unknown && said.contains(field) && !refused.swap(true, Relaxed)
        };
        is_news("stream_options", &self.refuses.stream_options)
            || is_news("tool_choice", &self.refuses.tool_choice)
            || is_news("max_tokens", &self.refuses.reply_limit)
            || is_news("max_completion_tokens", &self.refuses.reply_limit)
    }

    /// Reads a completion, and keeps with each call what has to go back with it.
    fn read(&self, body: &Value) -> Option<Reply> {
        let mut reply = chat_format::read_reply(body)?;
        let message = &body["choices"][0]["message"];
        for (index, call) in reply.calls.iter_mut().enumerate() {
            let signature = message["tool_calls"][index]["extra_content"].clone();
            let given = REASONING_FIELDS.into_iter().filter(|&field| !message[field].is_null());
            let reasoning: serde_json::Map<_, _> =
                given.filter(|_| index == 0).map(|it| (it.into(), message[it].clone())).collect();
            if !signature.is_null() || !reasoning.is_empty() {
                let (server, model) = (self.endpoint().origin(), self.model.clone());
                call.echo = Some(Echo { server, model, signature, reasoning }.into());
            }
        }
        Some(reply)
    }

    /// Reasoning goes back to the server that sent it, and a signature to that or the same model.
    fn echo(&self, message: &mut Value, calls: &[ToolCall]) {
        for (index, call) in calls.iter().enumerate() {
            let Some(echo) = &call.echo else { continue };
            let is_ours = echo.server == self.endpoint().origin();
            if !echo.signature.is_null() && (is_ours || echo.model == self.model) {
                message["tool_calls"][index]["extra_content"] = echo.signature.clone();
            }
            for (field, value) in echo.reasoning.iter().filter(|_| is_ours) {
                message[field] = value.clone();
            }
        }
    }

    /// Ollama does not say how large its context is, so this is its default, or its variable.
    pub fn silent_context_limit(&self) -> Option<u64> {
        let set = || setting("OLLAMA_CONTEXT_LENGTH")?.parse().ok();
        self.is_ollama().then(|| set().unwrap_or(OLLAMA_CONTEXT_TOKENS))
    }

    fn is_ollama(&self) -> bool {
        self.defaults.name == "Ollama" || self.base_url.contains(":11434")
    }

    fn endpoint(&self) -> Endpoint {
        let url = format!("{}/chat/completions", self.base_url);
        let endpoint = Endpoint::new(self.defaults.name, url)
            .with_key(self.key.clone())
            .with_key_advice("No key was sent. Give the model this server's key.");
        if self.is_ollama() { endpoint.with_timeout(OLLAMA_TIMEOUT) } else { endpoint }
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.model, self.endpoint())
    }
}
