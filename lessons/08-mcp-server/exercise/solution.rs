//! One solution to lesson 8's exercise.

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
    let find = |name: &&str| match tools.iter().find(|tool| tool.name() == *name) {
        Some(tool) if tool.is_action() => Err(format!("{name} is an action, and needs approval")),
        Some(tool) => Ok(tool.clone()),
        None => {
            let names: Vec<&str> = tools.iter().map(Tool::name).collect();
            Err(format!("there is no tool {name}. The tools are: {}", names.join(", ")))
        }
    };
    allowed.iter().map(find).collect()
}

mod checks;
