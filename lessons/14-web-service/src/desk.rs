//! What all requests share. It holds no conversation: each request loads its own from the store.

use std::path::Path;

use agent_loop::{
    Agent, Backend, Budget, Model, ModelError, Reply, Request, Runs, Wrapper, async_trait,
};
use support_desk::{
    database,
    orders::{Customer, Orders},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    limits::{LISTS_A_MINUTE, Rate, TURNS_A_MINUTE},
    sign_in::Tokens,
};

#[derive(Clone)]
pub struct Desk {
    model: Model,
    orders: Orders,
    pub runs: Runs,
    pub tokens: Tokens,
    pub rate: Rate,
    pub list_rate: Rate,
    pub budget: Budget,
    /// Cancelled when the server is asked to stop.
    pub shutdown: CancellationToken,
    /// The connections and turns that the server waits for before it exits.
    pub tasks: TaskTracker,
}

impl Desk {
    pub fn open(model: Model, runs: Runs, orders: &Path) -> anyhow::Result<Self> {
        Ok(Self {
            model,
            orders: Orders::new(database::open(orders)?),
            runs,
            tokens: Tokens::new(database::open(orders)?)?,
            rate: Rate::per_minute(TURNS_A_MINUTE, "messages"),
            list_rate: Rate::per_minute(LISTS_A_MINUTE, "requests for your conversations"),
            budget: Budget::default(),
            shutdown: CancellationToken::new(),
            tasks: TaskTracker::new(),
        })
    }

    /// An agent for one turn. Cancelling `stop` ends its requests to the model, and nothing else.
    pub fn agent(&self, customer: Customer, stop: CancellationToken) -> Agent {
        let model = self.model.clone().wrap(Until(stop));
        super::for_customer(model, &self.orders, customer).with_budget(self.budget)
    }
}

struct Until(CancellationToken);

#[async_trait]
impl Wrapper for Until {
    async fn reply(&self, request: Request<'_>, model: &dyn Backend) -> Result<Reply, ModelError> {
        let reply = self.0.run_until_cancelled(model.reply(request)).await;
        reply.unwrap_or_else(|| Err(ModelError::other("the connection or the server was closed")))
    }
}

/// A conversation's name in the store. The customer is part of it, so nobody can name another's.
pub fn name(customer: Customer, number: u32) -> String {
    format!("customer-{}/{number}", customer.0)
}

/// The customer and the number in a [`name`].
pub fn parse_name(name: &str) -> Option<(u32, u32)> {
    let (customer, number) = name.strip_prefix("customer-")?.split_once('/')?;
    Some((customer.parse().ok()?, number.parse().ok()?))
}
