//! Lesson 2's tool.

use crate::{Catalog, Kind, tool};

/// Look up what the travel catalog offers in a city,
#[tool(append = format!("with prices in {}.", catalog.currency()))]
pub fn search_travel(
    #[state] catalog: &Catalog,
    /// The city's name, such as Paris.
    city: String,
    /// What to look for.
    kind: Kind,
) -> String {
    let lines: Vec<String> = catalog.find(&city, kind).map(ToString::to_string).collect();
    if lines.is_empty() {
        return format!("The catalog has no {kind} entries for {}.", city.trim());
    }
    lines.join("\n")
}
