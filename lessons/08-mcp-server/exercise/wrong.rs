//! A plausible wrong answer, which the checks must catch:
//! it filters the list, so a misspelt name silently offers nothing.

#[path = "../src/server.rs"]
mod server;

use std::collections::BTreeSet;

use agent_tools::{Catalog, Tool, tool};

/// List the cities that the travel catalog covers.
#[tool]
fn list_cities(#[state] catalog: &Catalog) -> String {
    let cities: BTreeSet<&str> =
        catalog.entries().iter().map(|entry| entry.city.as_str()).collect();
    Vec::from_iter(cities).join("\n")
}

fn offer(tools: Vec<Tool>, allowed: &[&str]) -> Result<Vec<Tool>, String> {
    Ok(tools.into_iter().filter(|tool| allowed.contains(&tool.name())).collect())
}

mod checks;
