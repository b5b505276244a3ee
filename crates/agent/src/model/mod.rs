//! [`Model`]: a back end, and the settings for its requests.

// The three wire formats, and what they share.
mod api;
mod chat;
mod entry;
mod json;
mod messages;
mod responses;

// A model on a server.
mod attempts;
mod cut_call;
mod exchange;
mod limits;
mod ollama;
mod provider;
mod quirk;
mod server;

// What goes in and comes out.
pub(crate) mod backend;
pub(crate) mod estimate;
pub(crate) mod message;
pub(crate) mod next;
pub(crate) mod notice;
mod price;
pub(crate) mod thinking;
pub(crate) mod usage;
mod written_call;

// Any model.
mod combine;
mod fallback;
mod source;
mod vision;
mod wrapper;

use std::{fmt, sync::Arc};

use agent_http::{Http, Key};
use serde_json::{Map, Value};

pub use self::{api::Api, provider::Provider, wrapper::Wrapper};
use self::{provider::OTHER, server::Server, source::Source, vision::RefusedImages};
use crate::{Backend, Message, ModelError, Reply, Request, Settings, ToolChoice};

/// The limit on a reply from a server, which lowers it to what it has room for.
const SERVER_REPLY_TOKENS: u64 = 16_384;

/// A chat model: on a server that speaks one of the [`Api`]s, or any other [`Backend`].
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
    refused_images: Arc<RefusedImages>,
    pub(crate) is_streamed: bool,
    pub(crate) price: Option<price::Price>,
    #[cfg(feature = "langchain")]
    pub(crate) options: langchain_rust::language_models::options::CallOptions,
}

impl Model {
    /// The provider's default model, with the provider's key from the environment.
    pub fn new(http: &Http, provider: Provider) -> Self {
        let server = Server::new(http, provider.defaults(), provider.key());
        Self::from_source(Source::Server(server.into()), SERVER_REPLY_TOKENS)
    }

    /// A model on any other server, such as llama.cpp. It uses the Chat Completions format, unless
    /// you [choose another](Model::with_api). No key is sent.
    pub fn at(http: &Http, base_url: &str, name: &str) -> Self {
        let source = Source::Server(Server::new(http, OTHER, None).into());
        Self::from_source(source, SERVER_REPLY_TOKENS).with_base_url(base_url).with_name(name)
    }

    /// A model of any other kind. A reply may take 4,096 tokens, unless you say otherwise.
    pub fn from_backend(backend: impl Backend + 'static) -> Self {
        Self::from_source(Source::Other(Arc::new(backend)), 4096)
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
            refused_images: Arc::default(),
            is_streamed: false,
            price: None,
            #[cfg(feature = "langchain")]
            options: Default::default(),
        }
    }

    /// Asks for another of the server's models.
    ///
    /// This method and the next four are for one model on a server. If you call them on another
    /// kind of model, or on [a pair](Model::or), every request fails with an error that says why.
    pub fn with_name(self, name: &str) -> Self {
        self.with_server("with_name", |server| server.model = name.into())
    }

    /// Sends the requests, and the key, to another address, such as `http://localhost:8080/v1`.
    /// One that ends with an API's own path, such as `/v1/messages`, also chooses that API.
    pub fn with_base_url(self, base_url: &str) -> Self {
        let url = base_url.trim_end_matches('/');
        let split = Api::ALL.into_iter().find_map(|api| Some((url.strip_suffix(api.path())?, api)));
        self.with_server("with_base_url", |server| {
            let (base_url, api) = split.unwrap_or((url, server.api));
            (server.base_url, server.api) = (base_url.into(), api);
        })
    }

    /// Sets the format of the requests to the server.
    pub fn with_api(self, api: Api) -> Self {
        self.with_server("with_api", |server| server.api = api)
    }

    /// Sends this key.
    pub fn with_key(self, key: Key) -> Self {
        self.with_server("with_key", |server| server.key = Some(key))
    }

    /// Sets how many times a temporary fault is retried. It overrides [`Http::with_retries`].
    pub fn with_retries(self, retries: usize) -> Self {
        self.with_server("with_retries", |server| server.retries = Some(retries))
    }

    fn with_server(mut self, method: &str, change: impl FnOnce(&mut Server)) -> Self {
        match self.source.unwrapped_mut() {
            Source::Server(server) => {
                change(server);
                // What has been learnt so far may not apply to the new server or model.
                (server.learnt, self.refused_images) = Default::default();
            }
            Source::Misused(_) => {}
            other => {
                *other = Source::Misused(format!(
                    "`{method}` is for one model on a server, and was called on {other}. \
                     Leave it out, or call it on the model from `Model::new` or `Model::at`."
                ));
            }
        }
        self
    }

    /// Sets the most tokens that one reply may take, its thinking included. On a server the default
    /// is 16,384. A service that has room for fewer is asked for fewer.
    pub fn with_reply_tokens(mut self, tokens: u64) -> Self {
        self.reply_tokens = tokens;
        self.source.set_reply_tokens(tokens);
        self
    }

    /// Sets the size of the model's context window: the most tokens in a request and its reply.
    pub fn with_context_tokens(mut self, tokens: u64) -> Self {
        self.context_tokens = Some(tokens);
        self
    }

    /// The most tokens in a request and its reply, if that is known. An agent trims what it sends to
    /// fit. It is the model's context window, unless the service has said that it takes less, as
    /// Groq's free tier does. Clones of a model share what has been learnt.
    pub fn context_tokens(&self) -> Option<u64> {
        self.source.request_tokens(self.context_tokens)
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

    /// Asks one thing with no agent: no tools, no hooks and no budget. In a hook, use
    /// [`Turn::ask`](crate::Turn::ask).
    pub async fn ask(&self, messages: &[Message]) -> Result<Reply, ModelError> {
        let reply = self.reply(self.request(messages, &[], &ToolChoice::Auto)).await?;
        let usage = reply.usage.map(|usage| self.priced(usage));
        Ok(Reply { text: thinking::said(&reply.text).into(), usage, ..reply })
    }

    /// A request with this model's settings, which is not streamed.
    pub(crate) fn request<'a>(
        &'a self,
        messages: &'a [Message],
        tools: &'a [Value],
        tool_choice: &'a ToolChoice,
    ) -> Request<'a> {
        let (settings, max_tokens) = (&self.settings, self.reply_tokens);
        Request {
            messages,
            tools,
            tool_choice,
            settings,
            max_tokens,
            listener: None,
            has_spare: false,
            given_window: self.context_tokens,
            tries: None,
        }
    }

    pub(crate) async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        vision::reply(&self.source, request, &self.refused_images).await
    }

    /// The provider and the model, for a span.
    pub(crate) fn names(&self) -> (&'static str, String) {
        match self.source.server() {
            Some(server) => (server.defaults.otel_name, server.model.clone()),
            None => (OTHER.otel_name, self.to_string()),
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
        self.source.fmt(f)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Model({self})")
    }
}
