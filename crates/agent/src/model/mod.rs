//! [`Model`]: a back end, and the settings to ask it with.

mod chat_format;
mod provider;
mod server;

use std::{fmt, sync::Arc};

use agent_http::{Http, Key};
use serde_json::{Map, Value};

pub use self::provider::Provider;
use self::{provider::OTHER, server::Server};
use crate::{Backend, Message, ModelError, Reply, Request, Settings, ToolChoice};

/// A chat model: on a server that speaks OpenAI's format, or any other [`Backend`].
///
/// With the `langchain` feature it is also a langchain-rust `LLM`, and `Model::from_langchain`
/// goes the other way.
///
/// ```
/// use agent_loop::{Model, Provider};
///
/// let http = agent_tools::http::Http::live();
/// let model = Model::new(&http, Provider::Ollama).with_name("qwen3:8b").with_temperature(0.0);
/// assert_eq!(model.to_string(), "qwen3:8b (Ollama at http://localhost:11434)");
/// ```
#[derive(Clone)]
pub struct Model {
    source: Source,
    pub(crate) settings: Settings,
    pub(crate) reply_tokens: u64,
    context_tokens: Option<u64>,
    pub(crate) is_streamed: bool,
    #[cfg(feature = "langchain")]
    pub(crate) options: langchain_rust::language_models::options::CallOptions,
}

#[derive(Clone)]
enum Source {
    Server(Box<Server>),
    /// With the `Http` that records it.
    Other(Arc<dyn Backend>, Option<Http>),
}

impl Model {
    /// The provider's default model, with the provider's key from the environment.
    pub fn new(http: &Http, provider: Provider) -> Self {
        let defaults = provider.defaults();
        let server = Server::new(http, defaults, provider.key());
        Self::from_source(Source::Server(server.into()), defaults.reply_limit.1)
    }

    /// A model on any other server, such as llama.cpp. No key is sent.
    pub fn at(http: &Http, base_url: &str, name: &str) -> Self {
        let source = Source::Server(Server::new(http, OTHER, None).into());
        Self::from_source(source, OTHER.reply_limit.1).with_base_url(base_url).with_name(name)
    }

    /// A model of any other kind. A reply may take 4,096 tokens, unless you say otherwise.
    pub fn from_backend(backend: impl Backend + 'static) -> Self {
        Self::from_source(Source::Other(Arc::new(backend), None), 4096)
    }

    /// A closure that stands in for a model, to test an agent with no network.
    ///
    /// ```
    /// use agent_loop::{Agent, Message, Model, Reply};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), agent_loop::Error> {
    /// let model = Model::from_fn(|request| match request.messages.last() {
    ///     Some(Message::Tool(_, result)) => Ok(Reply::text(result)),
    ///     _ => Ok(Reply::call("search_notes", r#"{"topic": "bells"}"#)),
    /// });
    /// let notes = agent_tools::Notes::parse("topic,note\nbells,In spring.").unwrap();
    /// let agent = Agent::new(model, "Help.", [agent_tools::search_notes(notes)]);
    /// assert_eq!(agent.run("When do bells sell?").await?.answer(), Some("In spring."));
    /// # Ok(()) }
    /// ```
    pub fn from_fn(
        reply: impl Fn(Request<'_>) -> Result<Reply, ModelError> + Send + Sync + 'static,
    ) -> Self {
        Self::from_backend(Closure(reply))
    }

    fn from_source(source: Source, reply_tokens: u64) -> Self {
        Self {
            source,
            settings: Settings::default(),
            reply_tokens,
            context_tokens: None,
            is_streamed: false,
            #[cfg(feature = "langchain")]
            options: Default::default(),
        }
    }

    /// Asks for another of the server's models. Only for a model on a server.
    pub fn with_name(self, name: &str) -> Self {
        self.with_server(|server| server.model = name.into())
    }

    /// Sends the requests, and the key, to another address. Only for a model on a server.
    pub fn with_base_url(self, base_url: &str) -> Self {
        let base_url = base_url.trim_end_matches('/').trim_end_matches("/chat/completions");
        self.with_server(|server| server.base_url = base_url.into())
    }

    /// Sends this key. Only for a model on a server.
    pub fn with_key(self, key: Key) -> Self {
        self.with_server(|server| server.key = Some(key))
    }

    fn with_server(mut self, change: impl FnOnce(&mut Server)) -> Self {
        if let Source::Server(server) = &mut self.source {
            change(server);
        }
        self
    }

    /// Adds a back end's exchanges to the recording that `http` is making, if it is making one.
    /// A model on a server is recorded by its own `Http`. Either replays through [`Model::at`].
    pub fn recorded_by(mut self, http: &Http) -> Self {
        if let Source::Other(_, recorder) = &mut self.source {
            *recorder = Some(http.clone());
        }
        self
    }

    /// Sets the most tokens that one reply may take, its thinking included.
    pub fn with_reply_tokens(mut self, tokens: u64) -> Self {
        self.reply_tokens = tokens;
        self
    }

    /// Sets the size of the model's context window: the most tokens in a request and its reply.
    pub fn with_context_tokens(mut self, tokens: u64) -> Self {
        self.context_tokens = Some(tokens);
        self
    }

    /// The size of the model's context window, if it is known. An agent trims what it sends to fit.
    pub fn context_tokens(&self) -> Option<u64> {
        self.context_tokens.or_else(|| self.silent_context_limit())
    }

    /// Sets [`Settings::temperature`].
    pub fn with_temperature(mut self, temperature: f64) -> Self {
        self.settings.temperature = Some(temperature);
        self
    }

    /// Sets [`Settings::seed`].
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.settings.seed = Some(seed);
        self
    }

    /// Sets [`Settings::reasoning_effort`].
    pub fn with_reasoning_effort(mut self, effort: &str) -> Self {
        self.settings.reasoning_effort = Some(effort.into());
        self
    }

    /// Adds to [`Settings::extra`].
    pub fn with_extra(mut self, fields: Map<String, Value>) -> Self {
        self.settings.extra.extend(fields);
        self
    }

    /// Streams each reply, so that an agent's observer gets [`Event::Text`](crate::Event::Text).
    pub fn with_streaming(mut self) -> Self {
        self.is_streamed = true;
        self
    }

    /// A request with this model's settings, which is not streamed.
    pub(crate) fn request<'a>(
        &'a self,
        messages: &'a [Message],
        tools: &'a [Value],
        tool_choice: &'a ToolChoice,
    ) -> Request<'a> {
        let (settings, max_tokens) = (&self.settings, self.reply_tokens);
        Request { messages, tools, tool_choice, settings, max_tokens, listener: None }
    }

    pub(crate) async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        let (backend, recorder) = match &self.source {
            Source::Server(server) => return server.reply(request).await,
            Source::Other(backend, recorder) => (backend, recorder),
        };
        let reply = backend.reply(request).await?;
        if let Some(http) = recorder {
            let asked = chat_format::conversation(request, |_, _| {});
            http.keep(&asked, &chat_format::write_reply(&reply))?;
        }
        Ok(reply)
    }

    /// The size past which the server would drop messages without a word.
    pub(crate) fn silent_context_limit(&self) -> Option<u64> {
        match &self.source {
            Source::Server(server) => server.silent_context_limit(),
            Source::Other(..) => None,
        }
    }

    /// The provider and the model, for a span.
    pub(crate) fn names(&self) -> (&'static str, String) {
        match &self.source {
            Source::Server(server) => (server.defaults.otel_name, server.model.clone()),
            Source::Other(backend, _) => (OTHER.otel_name, backend.to_string()),
        }
    }
}

struct Closure<F>(F);

#[async_trait::async_trait]
impl<F: Fn(Request<'_>) -> Result<Reply, ModelError> + Send + Sync> Backend for Closure<F> {
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        self.0(request)
    }
}

impl<F> fmt::Display for Closure<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a closure")
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.source {
            Source::Server(server) => server.fmt(f),
            Source::Other(backend, _) => backend.fmt(f),
        }
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Model({self})")
    }
}
