//! A guardrail: a rule that code enforces before anyone is asked.

use agent_loop::{Error, Flow, Hook, ToolCall, Turn, async_trait};
use agent_tools::{Catalog, Price};

use super::add_up::{Item, bill};

/// No one booking may cost more than this, whoever approves it.
pub struct SpendingLimit {
    catalog: Catalog,
    limit: Price,
}

#[async_trait]
impl Hook for SpendingLimit {
    async fn before_call(&self, _: &mut Turn<'_>, call: &mut ToolCall) -> Result<Flow, Error> {
        if call.name != "book" {
            return Ok(Flow::Pass);
        }
        Ok(match self.total(&call.arguments) {
            Ok(total) if total <= self.limit => Flow::Pass,
            Ok(total) => Flow::SendBack(format!("{total} is over the limit of {}.", self.limit)),
            // Refuse a call that cannot be priced, or the guardrail would be easy to get round.
            Err(why) => Flow::SendBack(why),
        })
    }
}

impl SpendingLimit {
    /// `limit` is in the catalog's currency.
    pub fn new(catalog: Catalog, limit: u32) -> Self {
        Self { limit: catalog.price(u64::from(limit) * 100), catalog }
    }

    fn total(&self, arguments: &str) -> Result<Price, String> {
        #[derive(serde::Deserialize)]
        struct Booking {
            items: Vec<Item>,
        }
        let Booking { items } = serde_json::from_str(arguments).map_err(|it| it.to_string())?;
        Ok(bill(&self.catalog, &items)?.1)
    }
}
