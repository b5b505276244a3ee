//! Exercise 8: serve a tool of your own, and decide what an MCP client may see.
//!
//! 1. `list_cities` returns each of the catalog's cities once, one a line, in alphabetical order.
//! 2. `offer` keeps only the tools named in `allowed`. A client can neither list nor call the rest.
//! 3. A name that matches no tool is an error, which gives that name and the names that exist.
//! 4. A name that is an action's is an error too, which gives that name.
//!
//! Check your work with `cargo xtask check 8`. If you are stuck, `cargo xtask hint 8`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

#[path = "../src/server.rs"]
mod server;

use agent_tools::{Catalog, Tool, tool};

/// List the cities that the travel catalog covers.
#[tool]
fn list_cities(#[state] catalog: &Catalog) -> String {
    todo!("start from catalog.entries()")
}

fn offer(tools: Vec<Tool>, allowed: &[&str]) -> Result<Vec<Tool>, String> {
    todo!("look up each allowed name")
}

mod checks;
