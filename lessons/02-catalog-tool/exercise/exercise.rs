//! Exercise 2: write `find_hotels`, a hotel search under a price.
//!
//! 1. It returns the city's hotels that cost at most `max_price` a night, one a line, each as
//!    `search_travel` shows it.
//! 2. The cheapest comes first.
//! 3. If every hotel costs more, it returns `No hotel is that cheap. The cheapest is LINE.`
//! 4. If the city has no hotels, it returns `The catalog has no hotel entries for CITY.`
//! 5. The model is told that `max_price` is in rupees, and for one night.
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
