//! [`Usage`]: how many tokens were sent and received.

use std::{fmt, ops::AddAssign};

use serde::{Deserialize, Serialize};

/// A count of tokens, and what they cost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// Sent to the model.
    pub prompt_tokens: u64,
    /// Written by the model.
    pub completion_tokens: u64,
    /// Both, and any thinking that the service counts apart.
    pub total_tokens: u64,
    /// Those of `prompt_tokens` that the service had in its cache, which cost less.
    #[serde(default)]
    pub cached_tokens: u64,
    /// Those of `prompt_tokens` that the service wrote to its cache, which cost more.
    #[serde(default)]
    pub cache_write_tokens: u64,
    /// Those that the model spent on thinking, if the service says.
    #[serde(default)]
    pub reasoning_tokens: u64,
    /// How many requests they took, those of hooks and sub-agents included.
    #[serde(default)]
    pub requests: u64,
    /// What they cost, if the model has a [price](crate::Model::with_price).
    #[serde(default)]
    pub cost: Option<f64>,
    /// Whether some of it was guessed from the text's length, because a reply gave no count.
    pub estimated: bool,
}

impl Usage {
    /// A count that the model's service reported, not an estimate.
    pub fn new(prompt_tokens: u64, completion_tokens: u64) -> Self {
        let total_tokens = prompt_tokens.saturating_add(completion_tokens);
        Self { prompt_tokens, completion_tokens, total_tokens, ..Self::default() }
    }

    /// What has been added to `earlier`.
    pub(crate) fn since(self, earlier: Self) -> Self {
        Self {
            prompt_tokens: self.prompt_tokens.saturating_sub(earlier.prompt_tokens),
            completion_tokens: self.completion_tokens.saturating_sub(earlier.completion_tokens),
            total_tokens: self.total_tokens.saturating_sub(earlier.total_tokens),
            cached_tokens: self.cached_tokens.saturating_sub(earlier.cached_tokens),
            cache_write_tokens: self.cache_write_tokens.saturating_sub(earlier.cache_write_tokens),
            reasoning_tokens: self.reasoning_tokens.saturating_sub(earlier.reasoning_tokens),
            requests: self.requests.saturating_sub(earlier.requests),
            cost: self.cost.map(|cost| cost - earlier.cost.unwrap_or_default()),
            estimated: self.estimated,
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.prompt_tokens = self.prompt_tokens.saturating_add(more.prompt_tokens);
        self.completion_tokens = self.completion_tokens.saturating_add(more.completion_tokens);
        self.total_tokens = self.total_tokens.saturating_add(more.total_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(more.cached_tokens);
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(more.cache_write_tokens);
        self.reasoning_tokens = self.reasoning_tokens.saturating_add(more.reasoning_tokens);
        self.requests = self.requests.saturating_add(more.requests);
        self.cost = self.cost.into_iter().chain(more.cost).reduce(|all, more| all + more);
        self.estimated = self.estimated || more.estimated;
    }
}

/// `312 tokens`, or `312 tokens (estimated)`.
impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let doubt = if self.estimated { " (estimated)" } else { "" };
        write!(f, "{} tokens{doubt}", self.total_tokens)
    }
}
