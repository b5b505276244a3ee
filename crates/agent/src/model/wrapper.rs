//! [`Wrapper`]: code of your own around any model.

use std::sync::Arc;

use agent_http::Http;

use super::{Model, chat, entry, source::Source};
use crate::{Backend, ModelError, Reply, Request};

/// Stands between an agent and a model, to log, cache, limit or change requests and replies.
///
/// ```
/// use agent_loop::{Agent, Backend, Model, ModelError, Reply, Request, Wrapper, async_trait};
///
/// struct Shouting;
///
/// #[async_trait]
/// impl Wrapper for Shouting {
///     async fn reply(&self, request: Request<'_>, model: &dyn Backend) -> Result<Reply, ModelError> {
///         let mut reply = model.reply(request).await?;
///         reply.text = reply.text.to_uppercase();
///         Ok(reply)
///     }
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), agent_loop::Error> {
/// let model = Model::from_fn(|_| Ok(Reply::text("Hello."))).wrap(Shouting);
/// assert_eq!(Agent::new(model, "Greet.", []).run("Hi.").await?.answer(), Some("HELLO."));
/// # Ok(()) }
/// ```
#[async_trait::async_trait]
pub trait Wrapper: Send + Sync {
    /// The reply to `request`. It may ask `model` once, several times or not at all.
    async fn reply(&self, request: Request<'_>, model: &dyn Backend) -> Result<Reply, ModelError>;
}

impl Model {
    /// Sends each request through `wrapper`. The model keeps its name, settings and context window.
    pub fn wrap(mut self, wrapper: impl Wrapper + 'static) -> Self {
        self.source = Source::Wrapped(self.source.into(), Arc::new(wrapper));
        self
    }

    /// Adds this model's exchanges to the recording that `http` is making, if it is making one. Use
    /// it for a model that is not on a server: a model on a server is already recorded by its own
    /// `Http`. Both kinds replay through [`Model::at`].
    pub fn recorded_by(mut self, http: &Http) -> Self {
        match self.source.unwrapped_mut() {
            Source::Server(_) => {}
            Source::Or(pair) => **pair = pair.clone().map(|model| model.recorded_by(http)),
            _ => return self.wrap(Recorder(http.clone())),
        }
        self
    }
}

struct Recorder(Http);

#[async_trait::async_trait]
impl Wrapper for Recorder {
    async fn reply(&self, request: Request<'_>, model: &dyn Backend) -> Result<Reply, ModelError> {
        let reply = model.reply(request).await?;
        self.0.keep(&entry::gist(request.messages), &chat::completion(&reply))?;
        Ok(reply)
    }
}
