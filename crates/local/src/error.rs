//! What can go wrong, each with its next step.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the model cannot be loaded, or cannot reply.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by its variant's message")]
pub enum Error {
    /// The model's files could not be fetched.
    #[error(transparent)]
    Hub(#[from] agent_hub::Error),

    /// The name is neither a folder nor a model that this crate runs.
    #[error("{name:?} is not a folder, or a model that runs locally. Name one of {known}.")]
    UnknownModel { name: String, known: String },

    /// A larger model has no pinned download, and is not in the cache.
    #[error("{0} is not in the Hugging Face cache. Fetch it with `hf download {0}`.")]
    NotDownloaded(String),

    /// A file is missing or broken, or belongs to another kind of model.
    #[error("cannot load {}: {cause}. \
        Use a whole copy of a dense Granite 4.0 model, with safetensors weights.", path.display())]
    Load { path: PathBuf, cause: String },

    /// The prompt leaves no room for a reply.
    #[error(
        "the prompt has at least {tokens} tokens, which leaves too little of the local model's \
         context of {context} for a reply. Send less text, or start a new conversation."
    )]
    TooLong { tokens: usize, context: usize },

    /// A setting cannot be honoured.
    #[error("the local model cannot take {0}. Leave that setting out.")]
    Setting(String),

    /// The template, the tokenizer or the network failed on a request.
    #[error("the local model failed: {0}")]
    Failed(String),
}

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        failed(error)
    }
}

pub(crate) fn failed(cause: impl Display) -> Error {
    Error::Failed(first_line(cause))
}

pub(crate) fn cannot_load(path: &Path, cause: impl Display) -> Error {
    Error::Load { path: path.into(), cause: first_line(cause) }
}

/// candle may add a backtrace to its message.
fn first_line(cause: impl Display) -> String {
    cause.to_string().lines().next().unwrap_or_default().into()
}
