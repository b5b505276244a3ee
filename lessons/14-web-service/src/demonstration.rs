//! The demonstration: starts the real server in a temporary folder, and plays its users over HTTP.

use agent_cli::{Flags, say};
use agent_loop::Model;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{
    desk::Desk,
    limits::DAILY_TOKENS,
    server::serve,
    sign_in::{Who, issue},
};

pub async fn run(model: Model, flags: &Flags) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (runs, orders) = (folder.path().join("runs.sqlite"), folder.path().join("orders.sqlite"));
    let desk =
        Desk::open(model, flags.budget(), &runs.to_string_lossy(), &orders, DAILY_TOKENS).await?;
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let (address, http) = (listener.local_addr()?, reqwest::Client::builder().no_proxy().build()?);

    // Sends a request, prints it with its response, and returns the response's body.
    let ask = async |title: &str, who: Who, path: &str, body: Option<&Value>| -> Result<String> {
        let url = format!("http://{address}/api/{path}");
        let (request, line) = match body {
            Some(body) => (http.post(url).json(body), format!("POST /api/{path} {body}")),
            None => (http.get(url), format!("GET /api/{path}")),
        };
        let response = request.bearer_auth(issue(&desk.db, who).await?).send().await?;
        let (status, text) = (response.status(), response.text().await?);
        if !flags.json {
            say!("{}\n", tidied(&format!("# {title}.\n> {line}\n< {status}\n{text}")));
        }
        Ok(text)
    };
    let visit = async {
        let (one, two, staff) = (Who::Customer(1), Who::Customer(2), Who::Staff);
        let message = json!({"text": "Please refund order 17."});
        ask("Customer 1 writes", one, "conversations", Some(&message)).await?;
        let open: Value =
            serde_json::from_str(&ask("The staff look", staff, "actions", None).await?)?;
        let (name, id) = (&open["items"][0]["conversation"], &open["items"][0]["action"]["id"]);
        let name = name.as_str().context("the model asked for no refund. Try another model.")?;
        let approval = json!({"conversation": name, "id": id, "choice": "approve"});
        let chat = format!("conversations/{name}");

        ask("Customer 2 asks for that conversation", two, &chat, None).await?;
        ask("Customer 1 tries to approve", one, "actions", Some(&approval)).await?;
        ask("One of the staff approves", staff, "actions", Some(&approval)).await?;
        ask("So does another", staff, "actions", Some(&approval)).await?;
        // The model is still writing to the customer.
        desk.turns.close();
        desk.turns.wait().await;
        let transcript = ask("Customer 1 comes back", one, &chat, None).await?;
        if flags.json {
            say!("{transcript}");
        }
        Ok(())
    };
    let mut outcome = Ok(());
    serve(listener, desk.clone(), async { outcome = visit.await }).await;
    outcome
}

/// Puts each event on one line, breaks long JSON, and hides the name, which differs in each run.
fn tidied(text: &str) -> String {
    let mut text = text.replace("\ndata:", "  data:").replace("\n\n", "\n");
    for start in [r#"{"kind""#, r#""state""#] {
        text = text.replace(start, &format!("\n  {start}"));
    }
    let name = text.find("desk-").and_then(|start| text.get(start..start + 27));
    name.map_or(text.clone(), |name| text.replace(name, "NAME")).trim_end().into()
}
