//! The arithmetic. The model names things and counts them, and the prices come from the catalog.

use agent_tools::{Catalog, Entry, Price, nearest, tool};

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
    /// The most that the trip may cost.
    budget: u32,
) -> Result<String, String> {
    let (bill, total) = bill(catalog, &items)?;
    let budget = catalog.price(u64::from(budget) * 100);
    let gap = catalog.price(total.hundredths().abs_diff(budget.hundredths()));
    let side = if total <= budget { "under" } else { "OVER" };
    Ok(format!("{bill}\nThat is {gap} {side} the budget."))
}

/// The bill as text, with a line for each entry and one for the total, and the total as a `Price`.
///
/// The names are the catalog's, and not the model's spelling of them.
pub fn bill(catalog: &Catalog, items: &[Item]) -> Result<(String, Price), String> {
    if items.is_empty() {
        return Err("the list of items is empty. Name at least one.".into());
    }
    let (mut lines, mut total) = (String::new(), 0_u64);
    for (entry, quantity) in count(catalog, items)? {
        let cost = entry.price.hundredths().checked_mul(quantity);
        let cost = cost
            .filter(|cost| total.checked_add(*cost).is_some())
            .ok_or("the total is too large.")?;
        total += cost;
        lines += &format!("{quantity} x {}: {}\n", entry.name, catalog.price(cost));
    }
    let total = catalog.price(total);
    Ok((format!("{lines}Total: {total}"), total))
}

/// Merges repeated items, so that a hundred lines of a free walk cannot hide a hotel in the bill.
fn count<'a>(catalog: &'a Catalog, items: &[Item]) -> Result<Vec<(&'a Entry, u64)>, String> {
    let mut counts: Vec<(&Entry, u64)> = Vec::new();
    for item in items {
        let entry = look_up(catalog, &item.name)?;
        match counts.iter_mut().find(|(counted, _)| *counted == entry) {
            Some((_, quantity)) => *quantity += u64::from(item.quantity),
            None => counts.push((entry, item.quantity.into())),
        }
    }
    Ok(counts)
}

fn look_up<'a>(catalog: &'a Catalog, name: &str) -> Result<&'a Entry, String> {
    let mut named = catalog.named(name);
    let Some(entry) = named.next() else {
        let nearest = nearest(name, catalog.entries().iter().map(|entry| entry.name.as_str()));
        return Err(format!("the catalog has no {name:?}. The nearest names are {nearest}."));
    };
    if named.any(|other| other.price != entry.price) {
        return Err(format!(
            "{name:?} has two prices in the catalog. Ask for one of them to be renamed."
        ));
    }
    Ok(entry)
}
