//! Lesson 8: an MCP server. It speaks on stdin and stdout, or over HTTP if you give it a port.

use agent_mcp::{Listener, Server};
use agent_tools::{Catalog, Notes, Tool, http::Key, search_notes, search_travel};

const CATALOG: &str = "city,kind,name,price,unit\nParis,food,Bistro dinner,3000,day";
const NOTES: &str = "topic,note\nchain wax,Wax the chain every 300 km.";

/// The tools of lessons 2 and 4, unchanged.
pub fn tools(catalog: Catalog, notes: Notes) -> Vec<Tool> {
    vec![search_travel(catalog), search_notes(notes)]
}

pub async fn serve(tools: Vec<Tool>, listener: Option<Listener>) -> anyhow::Result<()> {
    let server = Server::new(tools);
    match listener {
        // Stdout belongs to the protocol: one stray line there would break it.
        None => server.serve().await?,
        Some(listener) => server.serve_http(listener).await?,
    }
    Ok(())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let tools = tools(Catalog::parse(CATALOG)?, Notes::parse(NOTES)?);
    let Some(port) = std::env::args().nth(1) else {
        return serve(tools, None).await;
    };
    let key = Key::from_env("MCP_API_KEY");
    let listener = Listener::bind(([127, 0, 0, 1], port.parse()?), key).await?;
    println!("{}", listener.url());
    serve(tools, Some(listener)).await
}
