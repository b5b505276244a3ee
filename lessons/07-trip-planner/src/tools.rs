//! The planner's tools. Booking only adds a line to a local file: nothing is bought.

use agent_tools::{Catalog, Tool, search_travel, tool};

use crate::{
    bill::{Bill, Item},
    bookings::Bookings,
};

#[derive(Clone)]
pub struct Agency {
    pub catalog: Catalog,
    pub bookings: Bookings,
}

impl Agency {
    pub fn tools(self) -> [Tool; 3] {
        let budget = format!("The most that the trip may cost, in {}.", self.catalog.currency());
        let add_up = add_up(self.catalog.clone()).with_argument_description("budget", &budget);
        [search_travel(self.catalog.clone()), add_up, book(self)]
    }
}

/// Add up the cost of catalog items, and compare it with the budget.
#[tool]
fn add_up(
    #[state] catalog: &Catalog,
    /// Everything in the plan.
    items: Vec<Item>,
    /// The most that the trip may cost.
    budget: u32,
) -> Result<String, String> {
    let (bill, budget) = (Bill::of(catalog, &items)?, u64::from(budget) * 100);
    let gap = catalog.price(bill.hundredths.abs_diff(budget));
    let side = if bill.hundredths <= budget { "under" } else { "OVER" };
    Ok(format!("{bill}\nThat is {gap} {side} the budget."))
}

/// Book catalog items. The traveller is asked to approve each call.
#[tool(action = confirm)]
fn book(
    #[state] agency: &Agency,
    /// Everything to book.
    items: Vec<Item>,
) -> Result<Bill, String> {
    Bill::of(&agency.catalog, &items)
}

/// Runs only after a yes, and gets the bill that the traveller saw.
fn confirm(agency: &Agency, bill: Bill) -> Result<String, String> {
    agency.bookings.add(&bill).map_err(|cause| format!("this was not booked: {cause}"))?;
    Ok(format!("Booked (pretend):\n{bill}"))
}
