//! Errors. The browser gets a status and a sentence, and the details go to the server's log.

use std::fmt::Display;

use agent_loop::{Cause, RunError};
use agent_tools::printable;
use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

pub struct Problem {
    pub status: StatusCode,
    pub text: String,
}

pub fn log(line: impl Display) {
    eprintln!("{}", printable(&line.to_string()));
}

impl Problem {
    pub fn new(status: StatusCode, text: impl Into<String>) -> Self {
        Self { status, text: text.into() }
    }

    pub fn no_conversation() -> Self {
        Self::new(StatusCode::NOT_FOUND, "There is no such conversation. It may have been deleted.")
    }

    pub fn internal(cause: impl Display) -> Self {
        log(format!("A request failed: {cause}"));
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "The server has a fault. Try again later.")
    }
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        Self::internal(format!("{error:#}"))
    }
}

impl From<RunError> for Problem {
    fn from(error: RunError) -> Self {
        let text = match error {
            RunError::Changed(_) | RunError::Busy(_) => {
                "This conversation is busy, or has just changed. Try again in a moment."
            }
            RunError::NotWaiting(_) | RunError::NotOpen { .. } => {
                "That has been decided already, or has changed. Look at it again."
            }
            RunError::WrongVerdict { .. } => "A question takes an answer, and a refund does not.",
            RunError::TooLarge { .. } => {
                let text = "This conversation is full. Start a new one.";
                return Self::new(StatusCode::PAYLOAD_TOO_LARGE, text);
            }
            error => return Self::internal(error),
        };
        Self::new(StatusCode::CONFLICT, text)
    }
}

impl From<agent_loop::Error> for Problem {
    fn from(error: agent_loop::Error) -> Self {
        match error.cause {
            Cause::Run(error) => error.into(),
            Cause::Model(_) => {
                let text = "The reply broke off. Your message is saved, so you can continue.";
                Self::new(StatusCode::BAD_GATEWAY, text)
            }
            cause => Self::internal(cause),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, self.text).into_response()
    }
}
