//! Lesson 2: your own data behind a tool, and a miss that a model can recover from.

use agent_tools::{Catalog, search_travel};
use serde_json::json;

const CATALOG: &str = "city,kind,name,price,unit
Paris,hotel,Le Grand Opera Hotel,16000,night
Paris,sight,Louvre Museum,2000,";

/// The arguments that a model would write.
pub fn arguments(city: &str, kind: &str) -> String {
    json!({"city": city, "kind": kind}).to_string()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let tool = search_travel(Catalog::parse(CATALOG)?);

    for city in ["Paris", "Tokyo"] {
        println!("{}", tool.call(&arguments(city, "hotel")).await?);
    }
    Ok(())
}
