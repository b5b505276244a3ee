//! Asks a second model when the first cannot answer just now.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::backend::Shown;
use crate::{Backend, ModelError, Notice, Reply, Request};

pub(super) async fn reply(
    first: &dyn Backend,
    spare: &dyn Backend,
    request: Request<'_>,
) -> Result<Reply, ModelError> {
    let has_shown = AtomicBool::new(false);
    let show = |piece: Shown<'_>| {
        has_shown.fetch_or(matches!(piece, Shown::Text(_)), Relaxed);
        request.listener.iter().for_each(|listener| listener(piece));
    };
    let listener = request.listener.map(|_| &show as _);
    let failure = match first.reply(Request { listener, has_spare: true, ..request }).await {
        Err(error) if error.may_pass() && !has_shown.load(Relaxed) => error,
        outcome => return outcome,
    };
    match spare.reply(request).await {
        Ok(mut reply) => {
            let cause = failure.to_string().lines().next().unwrap_or_default().into();
            reply.notices.insert(0, Notice::FellBack { from: first.to_string(), cause });
            Ok(reply)
        }
        Err(error) => Err(ModelError::Both { first: failure.into(), spare: error.into() }),
    }
}
