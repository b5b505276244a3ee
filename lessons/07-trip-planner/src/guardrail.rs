//! A guardrail: a rule that code enforces before anyone is asked.

use agent_loop::{ActionState, Error, Flow, Hook, Run, ToolCall, Turn, async_trait};
use agent_tools::{Catalog, Price};

use super::add_up::{Item, bill};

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

impl SpendingLimit {
    /// `limit` is in the catalog's currency.
    pub fn new(catalog: Catalog, limit: u32) -> Self {
        Self { limit: catalog.price(u64::from(limit) * 100), catalog }
    }

    /// The cost of `call` and of the bookings before it, so that splitting a booking gains nothing.
    fn total(&self, run: &Run, call: &ToolCall) -> Result<Price, String> {
        let mut items = items_in(&call.arguments)?;
        for action in run.actions() {
            let costs_nothing = matches!(action.state, ActionState::Refused | ActionState::Failed);
            if action.tool == "book" && action.id != call.id && !costs_nothing {
                items.extend(items_in(&action.arguments.to_string())?);
            }
        }
        Ok(bill(&self.catalog, &items)?.1)
    }
}

fn items_in(arguments: &str) -> Result<Vec<Item>, String> {
    #[derive(serde::Deserialize)]
    struct Booking {
        items: Vec<Item>,
    }
    let Booking { items } = serde_json::from_str(arguments).map_err(|it| it.to_string())?;
    Ok(items)
}
