//! The arithmetic. The model names things and counts them, and the prices come from the catalog.

use agent_tools::{Catalog, Price, nearest, tool};

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Item {
    /// A catalog entry's name, exactly as listed, without its price.
    name: String,
    /// How many tickets, nights or days.
    #[schemars(range(min = 1, max = 1000))]
    quantity: u16,
}

/// Add up the cost of catalog items, and compare it with the budget.
#[tool]
pub fn add_up(
    #[state] catalog: &Catalog,
    /// Everything in the plan.
    items: Vec<Item>,
    /// The most that the trip may cost, in rupees.
    budget: u32,
) -> Result<String, String> {
    let (bill, total) = bill(catalog, &items)?;
    let budget = Price::from_rupees(budget);
    let gap = Price::from_paise(total.paise().abs_diff(budget.paise()));
    let side = if total <= budget { "under" } else { "OVER" };
    Ok(format!("{bill}\nThat is {gap} {side} the budget."))
}

/// One line an item and a line for the total, and the total itself.
pub fn bill(catalog: &Catalog, items: &[Item]) -> Result<(String, Price), String> {
    if items.is_empty() {
        return Err("the list of items is empty. Name at least one.".into());
    }
    let (mut lines, mut total) = (String::new(), 0_u64);
    for Item { name, quantity } in items {
        let cost = price_of(catalog, name)?.paise().checked_mul(u64::from(*quantity));
        let cost = cost
            .filter(|cost| total.checked_add(*cost).is_some())
            .ok_or("the total is too large.")?;
        total += cost;
        lines += &format!("{quantity} x {name}: {}\n", Price::from_paise(cost));
    }
    let total = Price::from_paise(total);
    Ok((format!("{lines}Total: {total}"), total))
}

fn price_of(catalog: &Catalog, name: &str) -> Result<Price, String> {
    let entries = catalog.entries().iter();
    let mut named = entries.clone().filter(|entry| entry.name.eq_ignore_ascii_case(name.trim()));
    let Some(entry) = named.next() else {
        let nearest = nearest(name, entries.map(|entry| entry.name.as_str()));
        return Err(format!("the catalog has no {name:?}. The nearest names are {nearest}."));
    };
    if named.any(|other| other.price != entry.price) {
        return Err(format!(
            "{name:?} has two prices in the catalog. Ask for one of them to be renamed."
        ));
    }
    Ok(entry.price)
}
