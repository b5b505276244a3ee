//! Asks a second model when the first cannot answer just now.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Model, source::Source};
use crate::{Backend, ModelError, Notice, Reply, Request, backend::Shown};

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
        Self { is_streamed, ..Self::from_source(Source::Or([self, spare].into()), reply_tokens) }
    }
}

pub(super) async fn reply(
    [first, spare]: &[Model; 2],
    request: Request<'_>,
) -> Result<Reply, ModelError> {
    let has_shown = AtomicBool::new(false);
    let show = |piece: Shown<'_>| {
        has_shown.fetch_or(matches!(piece, Shown::Text(_)), Relaxed);
        request.listener.iter().for_each(|listener| listener(piece));
    };
    let listener = request.listener.map(|_| &show as _);
    let failure = match ask(first, Request { listener, has_spare: true, ..request }).await {
        Err(error) if error.may_pass() && !has_shown.load(Relaxed) => error,
        outcome => return outcome,
    };
    match ask(spare, request).await {
        Ok(mut reply) => {
            let cause = failure.to_string().lines().next().unwrap_or_default().into();
            reply.notices.insert(0, Notice::FellBack { from: first.to_string(), cause });
            Ok(reply)
        }
        Err(error) => Err(ModelError::Both { first: failure.into(), spare: error.into() }),
    }
}

/// Asks one of the pair, with its own settings wherever the pair has none.
async fn ask(model: &Model, request: Request<'_>) -> Result<Reply, ModelError> {
    let (own, mut settings) = (model.settings.clone(), request.settings.clone());
    settings.temperature = settings.temperature.or(own.temperature);
    settings.seed = settings.seed.or(own.seed);
    settings.reasoning_effort = settings.reasoning_effort.or(own.reasoning_effort);
    settings.extra = own.extra.into_iter().chain(settings.extra).collect();
    let max_tokens = request.max_tokens.min(model.reply_tokens);
    model.source.reply(Request { settings: &settings, max_tokens, ..request }).await
}
