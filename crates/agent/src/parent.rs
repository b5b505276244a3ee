//! What an agent lends to the agents that it calls as tools.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Budget, Called, Limit, Spent, ToolCall, approval::Approver, event::Observer};

/// Goes into each call's context, where only an agent knows to look for it.
pub(crate) struct Parent {
    pub call: ToolCall,
    pub observer: Observer,
    pub approver: Approver,
    pub purse: Arc<Purse>,
    /// The calls that the agent has made so far.
    pub calls: Mutex<Vec<Called>>,
}

/// What is left of a budget, shared by the calls of one step.
pub(crate) struct Purse {
    allowed: Budget,
    spent: Mutex<Spent>,
    /// The part of that which the parent has added to its run.
    collected: Mutex<Spent>,
    /// The purse of the parent's own parent, which pays too.
    outer: Option<Arc<Purse>>,
}

impl Purse {
    pub fn new(allowed: Budget, outer: Option<Arc<Purse>>) -> Self {
        Self { allowed, spent: Mutex::default(), collected: Mutex::default(), outer }
    }

    /// What has been spent since the last time that this was called.
    pub fn collect(&self) -> Spent {
        let spent = *lock(&self.spent);
        spent.since(&std::mem::replace(&mut lock(&self.collected), spent))
    }

    pub fn left(&self) -> Budget {
        let left = self.allowed.less(&lock(&self.spent));
        self.outer.as_ref().map_or(left, |outer| left.within(outer.left()))
    }

    /// Checks and takes in one move, since other agents are spending at the same time.
    pub fn take(&self, cost: Spent) -> Result<(), Limit> {
        let mut spent = lock(&self.spent);
        self.allowed.less(&spent).covers(&cost)?;
        self.outer.iter().try_for_each(|outer| outer.take(cost))?;
        spent.add(cost);
        Ok(())
    }
}

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
