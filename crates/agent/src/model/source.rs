//! [`Source`]: where a model's replies come from.

use std::{fmt, sync::Arc};

use super::{Model, attempts, fallback, server::Server, wrapper::Wrapper};
use crate::{Backend, ModelError, Reply, Request};

#[derive(Clone)]
pub(super) enum Source {
    Server(Box<Server>),
    Other(Arc<dyn Backend>),
    Wrapped(Box<Source>, Arc<dyn Wrapper>),
    Or(Box<[Model; 2]>),
    /// The model was given a setting that does not apply to it. Every request fails with this text.
    Misused(String),
}

#[async_trait::async_trait]
impl Backend for Source {
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        match self {
            Self::Server(server) => attempts::reply(server, request).await,
            Self::Other(backend) => {
                request.count_tries(1);
                let reply = backend.reply(request).await;
                if reply.as_ref().is_err_and(|error| !error.may_have_been_served()) {
                    request.count_tries(-1);
                }
                reply
            }
            Self::Wrapped(inner, wrapper) => wrapper.reply(request, &**inner).await,
            Self::Or(pair) => fallback::reply(pair, request).await,
            Self::Misused(mistake) => Err(ModelError::other(mistake.clone())),
        }
    }
}

impl Source {
    /// What is inside any wrappers.
    pub fn unwrapped(&self) -> &Self {
        if let Self::Wrapped(inner, _) = self { inner.unwrapped() } else { self }
    }

    pub fn unwrapped_mut(&mut self) -> &mut Self {
        if let Self::Wrapped(inner, _) = self { inner.unwrapped_mut() } else { self }
    }

    /// The server that is asked first.
    pub fn server(&self) -> Option<&Server> {
        match self.unwrapped() {
            Self::Server(server) => Some(server),
            Self::Or(pair) => pair[0].source.server(),
            _ => None,
        }
    }

    /// A limit that is set on a pair holds for both of its models.
    pub fn set_reply_tokens(&mut self, tokens: u64) {
        if let Self::Or(pair) = self.unwrapped_mut() {
            for model in pair.iter_mut() {
                model.reply_tokens = tokens;
                model.source.set_reply_tokens(tokens);
            }
        }
    }

    /// The most tokens in a request and its reply. `given` is the window that the program has set.
    pub fn request_tokens(&self, given: Option<u64>) -> Option<u64> {
        let of_half = |it: &Model| it.source.request_tokens(given.or(it.context_tokens));
        match self.unwrapped() {
            Self::Server(server) => server.context_tokens(given),
            Self::Other(backend) => given.or_else(|| backend.context_tokens()),
            // Either may get the request, so it has to fit both.
            Self::Or(pair) => pair.iter().filter_map(of_half).min(),
            _ => given,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Server(server) => server.fmt(f),
            Self::Other(backend) => backend.fmt(f),
            Self::Wrapped(inner, _) => inner.fmt(f),
            Self::Or(pair) => write!(f, "{}, or else {}", pair[0], pair[1]),
            Self::Misused(_) => f.write_str("a model that is set up wrongly"),
        }
    }
}
