//! What a turn may spend, and what it has spent.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Usage;

/// The most that one turn may spend, from a question to its answer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Budget {
    /// Requests to the model. A hook's own requests count only by their tokens and time.
    pub steps: usize,
    /// Tool calls, failed and refused ones included.
    pub tool_calls: usize,
    /// Tokens sent and received, over all the steps. By default only the steps limit them.
    pub tokens: u64,
    /// Money, at the model's [price](crate::Model::with_price). By default there is no limit.
    pub cost: f64,
    /// Time spent waiting for the model, its rate limit and the tools. Waiting for approval is free.
    pub time: Duration,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            steps: 8,
            tool_calls: 20,
            tokens: u64::MAX,
            cost: f64::INFINITY,
            time: Duration::from_secs(900),
        }
    }
}

impl Budget {
    /// What is left after `spent`.
    pub(crate) fn less(self, spent: &Spent) -> Self {
        Self {
            steps: self.steps.saturating_sub(spent.steps),
            tool_calls: self.tool_calls.saturating_sub(spent.tool_calls),
            tokens: self.tokens.saturating_sub(spent.usage.total_tokens),
            cost: self.cost - spent.usage.cost.unwrap_or_default(),
            time: self.time.saturating_sub(spent.time),
        }
    }

    /// The smaller of each limit.
    pub(crate) fn within(self, other: Self) -> Self {
        Self {
            steps: self.steps.min(other.steps),
            tool_calls: self.tool_calls.min(other.tool_calls),
            tokens: self.tokens.min(other.tokens),
            cost: self.cost.min(other.cost),
            time: self.time.min(other.time),
        }
    }

    /// Checks that the steps and calls in `cost` fit. Tokens, money and time are not known in advance.
    pub(crate) fn covers(self, cost: &Spent) -> Result<(), Limit> {
        if cost.steps > self.steps {
            Err(Limit::Steps)
        } else if cost.tool_calls > self.tool_calls {
            Err(Limit::ToolCalls)
        } else {
            Ok(())
        }
    }
}

/// The part of a [`Budget`] that ran out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    /// [`Budget::steps`].
    Steps,
    /// [`Budget::tool_calls`].
    ToolCalls,
    /// [`Budget::tokens`].
    Tokens,
    /// [`Budget::cost`].
    Cost,
    /// [`Budget::time`].
    Time,
}

/// What has been spent, including by sub-agents.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spent {
    /// Requests to the model.
    pub steps: usize,
    /// Tool calls, failed and refused ones included.
    pub tool_calls: usize,
    /// Tokens.
    pub usage: Usage,
    /// Time spent waiting for the model and the tools.
    pub time: Duration,
}

impl Spent {
    pub(crate) fn add(&mut self, more: Self) {
        self.steps = self.steps.saturating_add(more.steps);
        self.tool_calls = self.tool_calls.saturating_add(more.tool_calls);
        self.usage += more.usage;
        self.time = self.time.saturating_add(more.time);
    }
}
