//! The server, as this crate's client meets it.

use agent_mcp::{Client, Error, Server};
use agent_tools::{CallKey, Context, Image, Output, Tool, ToolError, tool};
use serde_json::json;

use crate::{GIF, approved};

/// Pay a bill.
#[tool(action)]
fn pay(
    #[context] user: &String,
    /// How much.
    amount: u32,
) -> String {
    format!("{user} paid {amount}.")
}

async fn first_tool(server: Server) -> Tool {
    let (ours, theirs) = tokio::io::duplex(4096);
    tokio::spawn(server.with_context(Context::default().with("Ann".to_owned())).serve_on(theirs));
    Client::stream(ours).tools().await.unwrap().remove(0)
}

#[tokio::test]
async fn a_tool_arrives_as_it_was_defined() {
    assert_eq!(first_tool(Server::new([pay()])).await.definition(), pay().definition());
}

#[tokio::test]
async fn an_action_runs_only_where_it_is_allowed() {
    let refused =
        first_tool(Server::new([pay()])).await.run_with(json!({"amount": 5}), approved()).await;
    assert!(refused.unwrap_err().to_string().contains("not approved"));

    let allowed = first_tool(Server::new([pay()]).allow_actions()).await;
    assert_eq!(allowed.run_with(json!({"amount": 5}), approved()).await.unwrap(), "Ann paid 5.");
    let misfit = allowed.run_with(json!({}), approved()).await;
    assert!(matches!(misfit, Err(ToolError::Failed(why)) if why.contains("amount")));
}

#[tokio::test]
async fn twins_and_a_missing_client_are_errors() {
    let serve = |tools| Server::new(tools).serve_on(tokio::io::empty());
    assert!(matches!(serve(vec![pay(), pay()]).await, Err(Error::SameName(name)) if name == "pay"));
    assert!(matches!(serve(vec![pay()]).await, Err(Error::NoClient)));
}

/// Refund an order.
#[tool(action)]
fn refund(#[context] key: &CallKey) -> String {
    key.to_string()
}

#[tokio::test]
async fn each_call_has_a_key_of_its_own() {
    let refund = first_tool(Server::new([refund()]).allow_actions()).await;
    let call = || refund.run_with(json!({}), approved());
    assert_ne!(call().await.unwrap(), call().await.unwrap());
}

#[tokio::test]
async fn images_and_data_arrive_with_the_text() {
    let mut output = Output::from("The bell.");
    output.images.push(Image::from_base64(GIF).unwrap());
    for (sent, received) in
        [(json!({"cm": 5}), json!({"cm": 5})), (json!([5]), json!({"result": [5]}))]
    {
        output.data = Some(sent);
        let sent = output.clone();
        let photo = Tool::from_schema_with_data(
            "photo",
            "Show.",
            json!({"type": "object"}),
            move |_, _| std::future::ready(Ok(sent.clone())),
        );
        let photo = first_tool(Server::new([photo])).await;
        let arrived = photo.execute(json!({}), approved()).await.unwrap();
        assert_eq!(arrived.text, format!("The bell.\n{received}"));
        assert_eq!((&arrived.images, arrived.data), (&output.images, Some(received)));
    }
}
