//! A conversation as data: what it holds, how a person acts on it, and how it is saved.

mod action;
mod called;
mod data;
mod deciding;
mod error;
mod format;
mod saving;

pub use action::{Action, ActionState};
pub use called::Called;
pub(crate) use called::Stage;
pub use data::Run;
pub use error::RunError;
pub(crate) use saving::HEARTBEAT;
