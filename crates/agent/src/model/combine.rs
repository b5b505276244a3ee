//! Models that are made of other models.

use std::sync::Arc;

use agent_http::Http;

use super::{Model, chat, entry, source::Source, wrapper::Wrapper};
use crate::{Backend, ModelError, Reply, Request};

impl Model {
    /// A model that asks this one, and asks `spare` if this one cannot be reached, times out, has a
    /// temporary fault or has used up a quota. Each request starts with this one again.
    ///
    /// This one is not retried first, unless you have set [its retries](Model::with_retries). A
    /// wrong key or a bad request is still an error, since it is not temporary. So is a stream that
    /// breaks off after some of it has been shown.
    ///
    /// Each model keeps its own settings. A setting that you give to the pair applies to both.
    ///
    /// ```
    /// use agent_loop::{Model, Provider};
    ///
    /// let http = agent_tools::http::Http::live();
    /// let model = Model::new(&http, Provider::Groq).or(Model::new(&http, Provider::Gemini));
    /// ```
    pub fn or(self, spare: Model) -> Self {
        // Report a wrongly set up spare now, and not on the day that it is first needed.
        if let Source::Misused(_) = spare.source.unwrapped() {
            return spare;
        }
        let reply_tokens = self.reply_tokens.max(spare.reply_tokens);
        let is_streamed = self.is_streamed || spare.is_streamed;
        let price = self.price.zip(spare.price).map(|(first, spare)| first.or_dearer(spare));
        Self {
            price,
            is_streamed,
            ..Self::from_source(Source::Or([self, spare].into()), reply_tokens)
        }
    }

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
