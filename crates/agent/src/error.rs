//! [`Error`]: why an agent could not finish a turn.

use std::fmt;

use agent_http::RefusalKind;

use crate::{ModelError, Run, RunError, Stop};

/// Why an agent could not finish a turn. The run still holds its messages, calls and costs, so you
/// can [resume](crate::Agent::resume) it.
#[non_exhaustive]
pub struct Error {
    /// What went wrong.
    pub cause: Cause,
    /// The run, if [`Agent::run`](crate::Agent::run) made it. Otherwise you have it already.
    pub run: Option<Box<Run>>,
}

/// The kinds of failure, grouped by what the caller should do next.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The model's service failed. Resume the run later, or on another model.
    #[error(transparent)]
    Model(#[from] ModelError),

    /// The run cannot be saved or continued as it is. Load it again.
    #[error(transparent)]
    Run(#[from] RunError),

    /// The agent is set up wrongly, as when two tools have the same name. Change the program.
    #[error("{0}")]
    Setup(String),

    /// A hook failed, with an error of its own.
    #[error(transparent)]
    Hook(Box<dyn std::error::Error + Send + Sync>),

    /// The turn has to end here, as when a hook's request is over the budget. The hook passes this
    /// on with `?`, and the turn ends with that [`Stop`] and no error.
    #[error("{0}")]
    Stopped(Stop),
}

impl Error {
    /// Wraps a hook's own error, or a message.
    pub fn hook(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Cause::Hook(error.into()).into()
    }

    /// Whether the model's service refused a request as too large.
    pub fn is_too_large(&self) -> bool {
        matches!(&self.cause, Cause::Model(it) if it.refusal_kind() == Some(RefusalKind::TooBig))
    }
}

impl<C: Into<Cause>> From<C> for Error {
    fn from(cause: C) -> Self {
        Self { cause: cause.into(), run: None }
    }
}

impl From<Stop> for Cause {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

/// A `main` that returns this error prints it with `Debug`, so show the message and never the run.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.source()
    }
}
