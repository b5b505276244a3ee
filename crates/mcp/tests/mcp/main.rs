//! Both ends of MCP, against each other and against other programs.

#[cfg(unix)]
mod child;
mod clients;
mod http;
mod listening;
mod python;
mod serving;

use agent_tools::Context;

const GIF: &str = "R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=";

fn approved() -> Context {
    Context::default().with_approval(true)
}
