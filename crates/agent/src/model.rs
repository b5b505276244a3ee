//! One client for the OpenAI chat format, which all the providers speak.

use std::fmt;

use agent_http::{Endpoint, Http, Key, RefusalKind};
use serde_json::{Value, json};

use crate::{
    Error, Message, Provider, langchain,
    provider::{Defaults, OTHER},
    reply::Reply,
};

/// A chat model. It is also a langchain-rust [`LLM`](langchain_rust::language_models::llm::LLM).
///
/// ```
/// use agent_loop::{Model, Provider};
///
/// let http = agent_tools::http::Http::live();
/// let model = Model::new(&http, Provider::Ollama).with_name("qwen3:8b");
/// assert_eq!(model.to_string(), "qwen3:8b (Ollama at http://localhost:11434)");
/// ```
#[derive(Clone)]
pub struct Model {
    http: Http,
    defaults: Defaults,
    base_url: String,
    key: Option<Key>,
    name: String,
    pub(crate) reply_tokens: u64,
    pub(crate) langchain: langchain::State,
}

impl Model {
    /// The provider's default model, with the provider's key from the environment.
    pub fn new(http: &Http, provider: Provider) -> Self {
        Self::from_defaults(http, provider.defaults(), provider.key())
    }

    /// A model on any other server, such as llama.cpp. No key is sent.
    pub fn at(http: &Http, base_url: &str, name: &str) -> Self {
        Self::from_defaults(http, OTHER, None).with_base_url(base_url).with_name(name)
    }

    fn from_defaults(http: &Http, defaults: Defaults, key: Option<Key>) -> Self {
        Self {
            http: http.clone(),
            defaults,
            base_url: defaults.base_url.into(),
            key,
            name: defaults.model.into(),
            reply_tokens: defaults.reply_limit.1,
            langchain: langchain::State::default(),
        }
    }

    /// Asks for another of the server's models.
    pub fn with_name(mut self, name: &str) -> Self {
        self.name = name.into();
        self
    }

    /// Sends the requests, and the key, to another address.
    pub fn with_base_url(mut self, base_url: &str) -> Self {
        self.base_url = base_url.trim_end_matches('/').trim_end_matches("/chat/completions").into();
        self
    }

    /// Sends this key.
    pub fn with_key(mut self, key: Key) -> Self {
        self.key = Some(key);
        self
    }

    /// Sets the most tokens that one reply may take, its thinking included.
    pub fn with_reply_tokens(mut self, tokens: u64) -> Self {
        self.reply_tokens = tokens;
        self
    }

    pub(crate) fn request(&self, messages: &[Message], tools: &[Value], tokens_left: u64) -> Value {
        let messages: Value = messages.iter().map(Message::to_json).collect();
        let mut request = json!({"model": self.name, "messages": messages});
        if !tools.is_empty() {
            request["tools"] = tools.into();
        }
        request[self.defaults.reply_limit.0] = self.reply_tokens.min(tokens_left).into();
        // At its default effort, gpt-oss can think a small reply limit away and say nothing.
        if self.name.contains("gpt-oss") {
            request["reasoning_effort"] = "low".into();
        }
        request
    }

    pub(crate) async fn send(&self, request: &Value) -> Result<Reply, Error> {
        let endpoint = self.endpoint();
        match self.http.post(&endpoint, request).await {
            Ok(body) => Reply::read(&body, request)
                .ok_or_else(|| Error::unexpected(&endpoint, "a chat completion")),
            // Groq reports an invalid call as an error, but it is the model's to mend.
            Err(Error::Refused(no)) if no.kind == RefusalKind::ToolCall => Ok(Reply::refused(&no)),
            Err(error) => Err(error),
        }
    }

    fn endpoint(&self) -> Endpoint {
        Endpoint::new(self.defaults.name, format!("{}/chat/completions", self.base_url))
            .with_key(self.key.clone())
            .with_key_advice("No key was sent. Give the model this server's key.")
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.endpoint())
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Model({self})")
    }
}
