//! The checks. They serve your tools with the lesson's server, and call them as a real MCP client.

use agent_tools::{Catalog, Notes, Tool, search_notes, search_travel, tool};
use rmcp::{RoleClient, ServiceExt, model::CallToolRequestParams, service::RunningService};
use testkit::{expect_contains, expect_eq};

use super::{list_cities, offer, server::Server};

const CATALOG: &str = "\
city,kind,name,price,unit
Rome,sight,Colosseum,1600,
Oslo,hotel,Fjord Rooms,2000,night
Rome,hotel,Ostello Sole,2400,night";

/// Book a trip.
#[tool(action)]
fn book() -> &'static str {
    "Booked."
}

fn all_tools() -> Vec<Tool> {
    let (catalog, notes) =
        (Catalog::parse(CATALOG).unwrap(), Notes::parse(fixtures::NOTES).unwrap());
    vec![list_cities(catalog.clone()), search_travel(catalog), search_notes(notes), book()]
}

async fn connect(tools: Vec<Tool>) -> RunningService<RoleClient, ()> {
    let (server_end, client_end) = tokio::io::duplex(4096);
    tokio::spawn(async { Server::new(tools).serve(server_end).await.unwrap().waiting().await });
    ().serve(client_end).await.unwrap()
}

#[tokio::test]
async fn rule_1_a_client_gets_each_city_once_in_order() {
    let client = connect(all_tools()).await;
    let result = client.call_tool(CallToolRequestParams::new("list_cities")).await.unwrap();
    expect_eq("the result", "Oslo\nRome", result.content[0].as_text().unwrap().text.trim_end());
}

#[tokio::test]
async fn rule_2_a_client_sees_only_the_allowed_tools() {
    let offered = offer(all_tools(), &["list_cities", "search_travel"]);
    expect_eq("the error", None, offered.as_ref().err());
    let client = connect(offered.unwrap()).await;
    let listed: Vec<_> =
        client.list_all_tools().await.unwrap().into_iter().map(|tool| tool.name).collect();
    expect_eq("the tools listed", ["list_cities", "search_travel"], listed);
}

#[test]
fn rule_3_a_misspelt_name_is_an_error_that_helps() {
    let error =
        offer(all_tools(), &["list_cities", "serch_notes"]).err().unwrap_or("no error".into());
    expect_contains("the error", "serch_notes", &error);
    expect_contains("the error", "search_notes", &error);
}

#[test]
fn rule_4_an_action_is_never_offered() {
    let error = offer(all_tools(), &["book"]).err().unwrap_or("no error".into());
    expect_contains("the error", "book", &error);
}
