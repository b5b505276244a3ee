//! Asks a second model when the first cannot answer just now.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::source::Source;
use crate::{Backend, ModelError, Notice, Reply, Request, Settings};

/// One of the two models, with the settings that it had before they were paired.
#[derive(Clone)]
pub(super) struct Member {
    pub backend: Source,
    pub settings: Settings,
    pub reply_tokens: u64,
    pub context_tokens: Option<u64>,
}

pub(super) async fn reply(
    [first, spare]: &[Member; 2],
    request: Request<'_>,
) -> Result<Reply, ModelError> {
    let has_shown = AtomicBool::new(false);
    let show = |text: &str| {
        has_shown.store(true, Relaxed);
        request.show(text);
    };
    let listener = request.listener.map(|_| &show as _);
    let failure = match ask(first, Request { listener, has_spare: true, ..request }).await {
        Err(error) if error.may_pass() && !has_shown.load(Relaxed) => error,
        outcome => return outcome,
    };
    match ask(spare, request).await {
        Ok(mut reply) => {
            let cause = failure.to_string().lines().next().unwrap_or_default().into();
            reply.notices.insert(0, Notice::FellBack { from: first.backend.to_string(), cause });
            Ok(reply)
        }
        Err(error) => Err(ModelError::Both { first: failure.into(), spare: error.into() }),
    }
}

/// Asks one of the pair, with its own settings wherever the pair has none.
async fn ask(model: &Member, request: Request<'_>) -> Result<Reply, ModelError> {
    let (own, mut settings) = (model.settings.clone(), request.settings.clone());
    settings.temperature = settings.temperature.or(own.temperature);
    settings.seed = settings.seed.or(own.seed);
    settings.reasoning_effort = settings.reasoning_effort.or(own.reasoning_effort);
    settings.extra = own.extra.into_iter().chain(settings.extra).collect();
    let max_tokens = request.max_tokens.min(model.reply_tokens);
    model.backend.reply(Request { settings: &settings, max_tokens, ..request }).await
}
