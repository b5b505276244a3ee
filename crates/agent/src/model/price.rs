//! What a model's tokens cost, from prices that the user gives.

use crate::{Model, Usage};

const MILLION: f64 = 1e6;

/// For a million tokens, in any one currency.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Price {
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write: f64,
}

impl Model {
    /// Sets the price of a million tokens sent and of a million written, in any one currency. Each
    /// [`Usage`] then has a cost, and a [`Budget`](crate::Budget) can limit it.
    pub fn with_price(self, input: f64, output: f64) -> Self {
        self.with_cache_price(input, output, input, input)
    }

    /// As [`Model::with_price`], with the prices for reading from the service's prompt cache, and
    /// for writing to it.
    pub fn with_cache_price(
        mut self,
        input: f64,
        output: f64,
        cache_read: f64,
        cache_write: f64,
    ) -> Self {
        self.price = Some(Price { input, output, cache_read, cache_write });
        self
    }

    /// `usage` with its cost, unless it has one already.
    pub(crate) fn priced(&self, usage: Usage) -> Usage {
        Usage { cost: usage.cost.or(self.price.map(|price| price.of(usage))), ..usage }
    }
}

impl Price {
    fn of(self, usage: Usage) -> f64 {
        let (read, written) = (usage.cached_tokens, usage.cache_write_tokens);
        let plain = usage.prompt_tokens.saturating_sub(read.saturating_add(written));
        // The total includes any thinking that the service counts apart.
        let output = usage.total_tokens.saturating_sub(usage.prompt_tokens);
        let parts = [
            (plain, self.input),
            (output, self.output),
            (read, self.cache_read),
            (written, self.cache_write),
        ];
        parts.iter().map(|(tokens, price)| *tokens as f64 * price).sum::<f64>() / MILLION
    }

    /// How long a reply `money` pays for, after a prompt of this size.
    pub fn reply_tokens_for(self, money: f64, prompt_tokens: u64) -> u64 {
        match money * MILLION - prompt_tokens as f64 * self.input {
            left if left < 0.0 => 0,
            _ if self.output == 0.0 => u64::MAX,
            left => (left / self.output) as u64,
        }
    }

    /// For a pair of models, either of which may answer.
    pub fn or_dearer(self, other: Self) -> Self {
        Self { input: self.input.max(other.input), output: self.output.max(other.output), ..self }
    }
}
