//! The action. It only adds a line to a local file: nothing is bought.

use agent_loop::Run;
use agent_tools::{Catalog, tool};

use super::{
    add_up::{Item, bill},
    bookings::Bookings,
};

/// Book catalog items. The traveller is asked to approve each call.
#[tool(action, preview = quote)]
pub fn book(
    #[state] catalog: &Catalog,
    #[state] bookings: &Bookings,
    /// Everything to book.
    items: Vec<Item>,
) -> Result<String, String> {
    let (bill, _) = bill(catalog, &items)?;
    bookings.add(&bill).map_err(|cause| format!("this was not booked: {cause}"))?;
    Ok(format!("Booked (pretend):\n{bill}"))
}

/// What the traveller is shown. If it fails, the model is told and nobody is asked.
fn quote(catalog: &Catalog, _: &Bookings, items: Vec<Item>) -> Result<String, String> {
    Ok(bill(catalog, &items)?.0)
}

/// What was booked, from the tool's results. The model's own account may be wrong.
pub fn summary(run: &Run) -> String {
    let calls = run.tool_calls.iter().filter(|called| called.call.name == "book");
    let receipts = calls.filter_map(|called| match &called.result {
        Ok(receipt) => Some(receipt.as_str()),
        Err(error) if error.may_have_acted() => {
            Some("A booking was cut short. Check the bookings file.")
        }
        Err(_) => None,
    });
    let receipts: Vec<&str> = receipts.collect();
    if receipts.is_empty() { "Nothing was booked.".into() } else { receipts.join("\n") }
}
