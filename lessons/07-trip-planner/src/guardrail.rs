//! A guardrail: a rule that code enforces before anyone is asked.

use agent_loop::{ActionState, Error, Flow, Hook, Run, ToolCall, Turn, async_trait};
use agent_tools::{Catalog, Price};
use serde::Deserialize;

use crate::bill::{Bill, Item};

/// The bookings of a run may cost no more than this together, whoever approves them.
pub struct SpendingLimit {
    catalog: Catalog,
    limit: Price,
}

#[async_trait]
impl Hook for SpendingLimit {
    async fn before_call(&self, turn: &mut Turn<'_>, call: &mut ToolCall) -> Result<Flow, Error> {
        if call.name != "book" {
            return Ok(Flow::Pass);
        }
        Ok(match self.total(turn.run(), call) {
            Ok(total) if total <= self.limit => Flow::Pass,
            Ok(total) => {
                Flow::SendBack(format!("a total of {total} is over the limit of {}.", self.limit))
            }
            // Refuse a call that cannot be priced, or the guardrail would be easy to get round.
            Err(why) => Flow::SendBack(why),
        })
    }
}

#[derive(Deserialize)]
struct Arguments {
    items: Vec<Item>,
}

impl SpendingLimit {
    /// `limit` is in the catalog's currency.
    pub fn new(catalog: Catalog, limit: u32) -> Self {
        Self { limit: catalog.price(u64::from(limit) * 100), catalog }
    }

    /// The cost of `call` and of the bookings before it, so that splitting a booking gains nothing.
    fn total(&self, run: &Run, call: &ToolCall) -> Result<Price, String> {
        let Arguments { items } =
            serde_json::from_str(&call.arguments).map_err(|error| error.to_string())?;
        let this = Bill::of(&self.catalog, &items)?;
        let own = run.tool_calls.iter().find(|called| called.call.id == call.id);
        let earlier = (run.actions().into_iter())
            .filter(|action| !matches!(action.state, ActionState::Refused | ActionState::Failed))
            .filter(|action| own.is_none_or(|own| own.action.as_ref() != Some(action)))
            .filter_map(|action| Bill::deserialize(action.terms?).ok());
        let total = earlier.fold(this.hundredths, |sum, bill| sum.saturating_add(bill.hundredths));
        Ok(self.catalog.price(total))
    }
}
