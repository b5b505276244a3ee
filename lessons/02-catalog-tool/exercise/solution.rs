//! One solution to lesson 2's exercise.

use agent_tools::{Catalog, Entry, Kind, Price, tool};

/// Find the hotels in a city that cost no more than a given price, cheapest first.
#[tool]
fn find_hotels(
    #[state] catalog: &Catalog,
    /// The city's name, such as Paris.
    city: String,
    /// The most that one night may cost, in rupees.
    max_price: u32,
) -> String {
    let mut hotels: Vec<&Entry> = catalog.find(&city, Kind::Hotel).collect();
    hotels.sort_by_key(|hotel| hotel.price);
    let Some(cheapest) = hotels.first() else {
        return format!("The catalog has no hotel entries for {city}.");
    };
    let limit = Price::from_rupees(max_price);
    if cheapest.price > limit {
        return format!("No hotel is that cheap. The cheapest is {cheapest}.");
    }
    hotels.retain(|hotel| hotel.price <= limit);
    let lines: Vec<String> = hotels.iter().map(ToString::to_string).collect();
    lines.join("\n")
}

mod checks;
