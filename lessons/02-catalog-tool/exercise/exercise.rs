//! Exercise 2: write `find_hotels`, a hotel search under a price.
//!
//! 1. It returns the city's hotels that cost at most `max_price` a night, one a line, each as
//!    `search_travel` shows it. The city's letter case does not matter.
//! 2. The cheapest comes first.
//! 3. If every hotel costs more, it returns `No hotel is that cheap. The cheapest is LINE.`
//! 4. If the city has no hotels, it returns `The catalog has no hotel entries for CITY.`
//! 5. The description of `max_price` says that it is in rupees, and for one night. The check can
//!    only look for words: "night" or "nightly", and "rupee", "INR", "Rs" or "₹".
//!
//! ```text
//! catalog.find(city: &str, kind: Kind) -> impl Iterator<Item = &Entry>
//! enum Kind { Flight, Hotel, Sight, Food }
//! struct Entry { city: String, kind: Kind, name: String, price: Price, unit: Option<&str> }
//! entry.to_string() -> String            // its line
//! Price::from_rupees(u32) -> Price       // prices can be compared and sorted
//! ```
//!
//! Check your work with `cargo xtask check 2`. If you are stuck, `cargo xtask hint 2`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_tools::{Catalog, Entry, Kind, Price, tool};

/// Find the hotels in a city that cost no more than a given price, cheapest first.
#[tool]
fn find_hotels(
    #[state] catalog: &Catalog,
    /// The city's name, such as Paris.
    city: String,
    /// The price.
    max_price: u32,
) -> String {
    todo!("start from catalog.find")
}

mod checks;
