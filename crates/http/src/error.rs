//! Why a request failed. Each message gives the cause, then the next step.

use std::{io, path::PathBuf};

use crate::{Refusal, RefusalKind};

/// Why a request has no usable reply.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is a part of its message")]
pub enum Error {
    /// The base URL is not an HTTP address.
    #[error(
        "{service} has no usable address. Give a base URL that starts with http:// or https://."
    )]
    BadAddress { service: String },

    /// The key cannot go in a header.
    #[error("{variable} holds a character that no key has. Paste the key again, on one line.")]
    BadKey { variable: &'static str },

    /// No connection could be made.
    #[error(
        "{endpoint} cannot be reached ({cause}). \
         Check the address and the network, or start the server."
    )]
    Unreachable { endpoint: String, cause: String },

    /// The connection broke on every try.
    #[error("{endpoint} dropped the connection ({cause}). Try again in a moment.")]
    Dropped { endpoint: String, cause: String },

    /// A streamed reply ended before the service had finished it.
    #[error("{endpoint} broke off its reply ({cause}). Ask again.")]
    BrokenOff { endpoint: String, cause: String },

    /// The reply took too long, or a stream was silent for too long.
    #[error("{endpoint} did not answer within {seconds} s. Try again, or allow it longer.")]
    TimedOut { endpoint: String, seconds: u64 },

    /// The reply is over the size cap.
    #[error("{endpoint} sent more than {mebibytes} MiB. Check that the base URL is the API's.")]
    TooLarge { endpoint: String, mebibytes: usize },

    /// The reply is not of the kind that this API gives.
    #[error("{endpoint} did not answer with {wanted}. Check that the base URL is the API's.")]
    Unexpected { endpoint: String, wanted: &'static str },

    /// A request was made through [`Http::offline`](crate::Http::offline).
    #[error("this needs {service}, and this client is offline. Use a live one.")]
    Offline { service: String },

    /// The service answered with an error.
    #[error(transparent)]
    Refused(Box<Refusal>),

    /// The service has no such setting, so nothing was sent.
    #[error("{service} cannot be given {setting}. Leave that setting out.")]
    NoSetting { service: String, setting: &'static str },

    /// The model takes only text, so nothing was sent.
    #[error("{model} cannot see images. Name a model with vision, or leave the image out.")]
    NoImages { model: String },

    /// The server would have dropped a part of the request without saying so, so nothing was sent.
    #[error(
        "{model} has a context window of {tokens} tokens, and this request is longer. \
         Send less at once, or start Ollama's server with OLLAMA_CONTEXT_LENGTH=16384 or more."
    )]
    TooLong { model: String, tokens: u64 },

    /// A request failed, and so did the same request to the fallback model.
    #[error("{first}\nThe spare failed too: {spare}")]
    Both { first: Box<Error>, spare: Box<Error> },

    /// The text is not a [`Tape`](crate::Tape).
    #[error("this is not a script or recording: {0}. Make one by recording a live run.")]
    BadTape(String),

    /// The tape is from a later release.
    #[error(
        "this file has format version {0}, and this release reads version 1. Update the course."
    )]
    TapeVersion(u64),

    /// The run did not go the way that the tape did.
    #[error(
        "the {tape} does not fit this run: {difference}.\n\
         A {tape} answers only what it was made for. Ask a real service instead."
    )]
    Mismatch { tape: &'static str, difference: String },

    /// Recording would replace a file.
    #[error("{} already exists. Record to another file, or delete that one.", .0.display())]
    RecordingExists(PathBuf),

    /// The recording cannot be saved.
    #[error("cannot write {} ({cause}). \
        Record into a folder that you can write to.", .path.display())]
    Recording { path: PathBuf, cause: io::Error },

    /// A failure above HTTP, such as a local model's or a saved run's. Downcast it to tell which.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Wraps any other error, or a message.
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(error.into())
    }

    /// What the service meant, if it answered with an error. If a fallback failed too, this is the
    /// fallback's error.
    pub fn refusal_kind(&self) -> Option<RefusalKind> {
        match self {
            Self::Refused(refusal) => Some(refusal.kind),
            Self::TooLong { .. } => Some(RefusalKind::TooBig),
            Self::Both { spare, .. } => spare.refusal_kind(),
            _ => None,
        }
    }

    /// Whether the same request might succeed later, or elsewhere: the service is down, slow or
    /// busy, or a quota is used up.
    pub fn may_pass(&self) -> bool {
        use RefusalKind::{Busy, Quota, RateLimit, Unfinished};
        match self {
            Self::Unreachable { .. } | Self::Dropped { .. } => true,
            Self::BrokenOff { .. } | Self::TimedOut { .. } => true,
            Self::Refused(no) => matches!(no.kind, Busy | Quota | RateLimit | Unfinished),
            Self::Both { spare, .. } => spare.may_pass(),
            _ => false,
        }
    }

    /// Whether the service may have worked on the request, and so may charge for it. It does not
    /// charge for one that never reached it, or that it turned away.
    pub fn may_have_been_served(&self) -> bool {
        match self {
            Self::BrokenOff { .. } | Self::TimedOut { .. } | Self::TooLarge { .. } => true,
            Self::Refused(no) => no.kind == RefusalKind::Unfinished,
            Self::Both { first, spare } => {
                first.may_have_been_served() || spare.may_have_been_served()
            }
            _ => false,
        }
    }

    /// A reply that is not what a client `wanted`, such as "a chat completion".
    pub fn unexpected(endpoint: &crate::Endpoint, wanted: &'static str) -> Self {
        let endpoint = endpoint.to_string();
        Self::Unexpected { endpoint, wanted }
    }
}

/// The innermost error's text. reqwest's outer errors say only that the request failed, and quote
/// the address, which may hold a password.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
