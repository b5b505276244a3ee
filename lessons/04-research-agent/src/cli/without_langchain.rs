//! Takes the place of `on_langchain.rs` in a build without the `langchain` feature.

use agent_loop::Model;
use agent_tools::Tool;
use anyhow::{Result, bail};

pub async fn research(_: Model, _: Tool, _: usize, _: &str) -> Result<(String, usize)> {
    bail!(
        "this build has no langchain-rust. Run `cargo xtask run 4 -- --langchain`, which adds it."
    )
}
