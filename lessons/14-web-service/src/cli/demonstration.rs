//! The demonstration: starts the real server in a temporary folder, and plays its users over HTTP.

use std::path::Path;

use agent_cli::{Flags, say};
use agent_loop::{Model, Runs};
use agent_stores::Sqlite;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::program::{desk::Desk, server, sign_in::Who};

const CHAT: &str = "/api/conversations/1";
const ACTIONS: &str = "/api/actions";

pub async fn run(model: Model, flags: &Flags) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let desk = open(&model, folder.path(), flags)?;
    let issue = |who| desk.tokens.issue(who);
    let (one, two, staff) =
        (issue(Who::Customer(1))?, issue(Who::Customer(2))?, issue(Who::Staff)?);

    with_server(desk, flags, async |client| {
        let message = json!({"text": "Please refund order 17."});
        client.ask("Customer 1 writes", &one, CHAT, Some(&message)).await?;
        client.ask("Customer 2 asks for the same address", &two, CHAT, None).await?;
        client.ask("Customer 1 tries the staff's list", &one, ACTIONS, None).await.map(drop)
    })
    .await?;

    with_server(open(&model, folder.path(), flags)?, flags, async |client| {
        let open = client.ask("The server is restarted. The staff look", &staff, ACTIONS, None);
        let open: Vec<Value> = serde_json::from_str(&open.await?)?;
        let id = &open.first().context("the model asked for no refund. Try another model.")?["id"];
        let approval = json!({"customer": 1, "conversation": 1, "id": id, "choice": "approve"});
        client.ask("One of them approves", &staff, ACTIONS, Some(&approval)).await?;
        client.ask("So does another", &staff, ACTIONS, Some(&approval)).await?;
        let transcript = client.ask("Customer 1 comes back", &one, CHAT, None).await?;
        if flags.json {
            say!("{transcript}");
        }
        Ok(())
    })
    .await
}

fn open(model: &Model, folder: &Path, flags: &Flags) -> Result<Desk> {
    let runs = Sqlite::open(folder.join("runs.sqlite")).map_err(anyhow::Error::from_boxed)?;
    let mut desk = Desk::open(model.clone(), Runs::new(runs), &folder.join("orders.sqlite"))?;
    desk.budget = flags.budget();
    Ok(desk)
}

/// Serves until `visit` has ended.
async fn with_server(
    desk: Desk,
    flags: &Flags,
    visit: impl AsyncFnOnce(Client) -> Result<()>,
) -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    let client =
        Client { http: reqwest::Client::builder().no_proxy().build()?, url, is_quiet: flags.json };
    let mut outcome = Ok(());
    server::serve(listener, desk, async { outcome = visit(client).await }).await;
    outcome
}

struct Client {
    http: reqwest::Client,
    url: String,
    is_quiet: bool,
}

impl Client {
    /// Sends a request, prints it with its response, and returns the response's body.
    async fn ask(
        &self,
        title: &str,
        token: &str,
        path: &str,
        body: Option<&Value>,
    ) -> Result<String> {
        let url = format!("{}{path}", self.url);
        let (request, line) = match body {
            Some(body) => (self.http.post(url).json(body), format!("POST {path} {body}")),
            None => (self.http.get(url), format!("GET {path}")),
        };
        let response = request.bearer_auth(token).send().await?;
        let (status, text) = (response.status(), response.text().await?);
        if !self.is_quiet {
            say!("# {title}.\n> {line}\n< {status}\n{}\n", shortened(&text));
        }
        Ok(text)
    }
}

/// Puts each event of a stream on one line, and breaks long JSON into several.
fn shortened(body: &str) -> String {
    let mut text = body.replace("\ndata:", "  data:").replace("\n\n", "\n");
    for start in [r#"{"kind""#, r#""preview""#, r#""state""#] {
        text = text.replace(start, &format!("\n  {start}"));
    }
    text.trim_end().into()
}
