//! The arithmetic. The model names things and counts them, and the prices come from the catalog.

use std::fmt;

use agent_tools::{Catalog, Entry, nearest};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, schemars::JsonSchema)]
pub struct Item {
    /// A catalog entry's name, exactly as listed, without its price.
    name: String,
    /// How many tickets, nights or days.
    #[schemars(range(min = 1, max = 1000))]
    quantity: u16,
}

/// The terms of a booking: what the traveller is shown, and then exactly what is booked.
#[derive(Serialize, Deserialize)]
pub struct Bill {
    /// One for each entry, under the catalog's name for it, and one for the total.
    pub lines: Vec<String>,
    /// The total, in hundredths so that no sum is rounded.
    pub hundredths: u64,
}

impl Bill {
    pub fn of(catalog: &Catalog, items: &[Item]) -> Result<Self, String> {
        if items.is_empty() {
            return Err("the list of items is empty. Name at least one.".into());
        }
        let (mut lines, mut hundredths) = (Vec::new(), 0_u64);
        for (entry, quantity) in count(catalog, items)? {
            let too_large = "the total is too large.";
            let cost = entry.price.hundredths().checked_mul(quantity).ok_or(too_large)?;
            hundredths = hundredths.checked_add(cost).ok_or(too_large)?;
            lines.push(format!("{quantity} x {}: {}", entry.name, catalog.price(cost)));
        }
        lines.push(format!("Total: {}", catalog.price(hundredths)));
        Ok(Self { lines, hundredths })
    }
}

impl fmt::Display for Bill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines.join("\n"))
    }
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
