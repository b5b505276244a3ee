//! The parts of an agent that a [`Turn`](crate::Turn) works with.

use std::sync::Arc;

use crate::{Budget, Model, Toolbox, event::Observer, parent::Parent};

#[derive(Clone)]
pub(crate) struct Setup {
    pub model: Model,
    pub toolbox: Toolbox,
    pub budget: Budget,
    pub observer: Observer,
    /// The agent that called this one as a tool.
    pub parent: Option<Arc<Parent>>,
}
