//! The part of a budget that an agent lends to its sub-agents.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::{Budget, Limit, Spent};

/// What is left of a budget, shared by the calls of one step.
pub(crate) struct Purse {
    allowed: Budget,
    spent: Mutex<Spent>,
    /// The part of `spent` that the parent has not yet added to its run.
    uncollected: Mutex<Spent>,
    /// The purse of the parent's own parent, which pays too.
    outer: Option<Arc<Purse>>,
}

impl Purse {
    pub fn new(allowed: Budget, outer: Option<Arc<Purse>>) -> Self {
        Self { allowed, spent: Mutex::default(), uncollected: Mutex::default(), outer }
    }

    /// What has been spent since the last time that this was called.
    pub fn collect(&self) -> Spent {
        std::mem::take(&mut self.uncollected.lock())
    }

    pub fn left(&self) -> Budget {
        let left = self.allowed.less(&self.spent.lock());
        self.outer.as_ref().map_or(left, |outer| left.within(outer.left()))
    }

    /// Checks and spends under one lock, since other sub-agents are spending at the same time.
    pub fn take(&self, cost: Spent) -> Result<(), Limit> {
        let mut spent = self.spent.lock();
        self.allowed.less(&spent).covers(&cost)?;
        self.outer.iter().try_for_each(|outer| outer.take(cost))?;
        spent.add(cost);
        self.uncollected.lock().add(cost);
        Ok(())
    }
}
