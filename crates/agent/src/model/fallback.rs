//! Asks a second model when the first cannot answer just now.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::backend::Shown;
use crate::{Backend, Model, ModelError, Notice, Reply, Request};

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

/// Asks one model of the pair. It has its own settings wherever the pair has none.
async fn ask(model: &Model, request: Request<'_>) -> Result<Reply, ModelError> {
    let (own, mut settings) = (model.settings.clone(), request.settings.clone());
    settings.temperature = settings.temperature.or(own.temperature);
    settings.seed = settings.seed.or(own.seed);
    settings.reasoning_effort = settings.reasoning_effort.or(own.reasoning_effort);
    settings.extra = own.extra.into_iter().chain(settings.extra).collect();
    let max_tokens = request.max_tokens.min(model.reply_tokens);
    let given_window = request.given_window.or(model.context_tokens);
    let request = Request { settings: &settings, max_tokens, given_window, ..request };
    let reply = model.source.reply(request).await?;
    Ok(Reply { usage: reply.usage.map(|usage| model.priced(usage)), ..reply })
}
