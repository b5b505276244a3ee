//! The client, against a server written with Python's `mcp`.

use std::{
    net::{TcpListener, TcpStream},
    process::{Command, Stdio},
    time::Duration,
};

use agent_mcp::Client;
use agent_tools::{Context, ToolError};
use serde_json::{Value, json};
use testkit::expect_contains;

use crate::approved;

fn shop() -> Command {
    let python = std::env::var_os("MCP_PYTHON").expect("MCP_PYTHON should name a Python with mcp");
    let mut command = Command::new(python);
    command.arg("tests/servers/shop.py");
    command
}

async fn use_the_shop(client: Client) {
    let tools = client.read_only(["find_order", "photo"]).tools().await.unwrap();
    let [find, ship, photo, crash] = &tools[..] else { panic!("{tools:?}") };

    assert_eq!(find.call(r#"{"order": "17"}"#).await.unwrap(), "Order 17: one bell, paid.");
    let miss = find.call(r#"{"order": 1}"#).await.unwrap_err().to_string();
    expect_contains("a miss", "there is no order 1", &miss);
    let photo = photo.execute(json!({}), Context::default()).await.unwrap();
    assert_eq!(photo.images[0].encoded().unwrap().0, "image/gif");

    // A null that is required, an object behind a `$ref`, and an object with any keys.
    let parcel = json!({
        "order": 17,
        "to": {"city": "Pune", "postcode": null},
        "note": null,
        "labels": {"fragile": true, "size": {"cm": [1, 2]}, "gift": null},
    });
    assert_eq!((ship.name(), ship.is_action()), ("parcel_ship", true));
    let shipped =
        ship.run_with(ship.decode(&parcel.to_string()).unwrap(), approved()).await.unwrap();
    assert_eq!(serde_json::from_str::<Value>(&shipped).unwrap(), parcel);
    let no_city = ship.decode(r#"{"order": 17, "to": {}, "note": null, "labels": {}}"#);
    expect_contains("a misfit", "city", &no_city.unwrap_err().to_string());

    // The tool's own time limit would give the same error, much later.
    let crashed =
        tokio::time::timeout(Duration::from_secs(30), crash.run_with(json!({}), approved()));
    assert!(matches!(crashed.await.unwrap(), Err(ToolError::Unconfirmed(_))));
    tokio::time::sleep(Duration::from_millis(500)).await;
    assert!(matches!(ship.run_with(parcel, approved()).await, Err(ToolError::Failed(_))));
}

#[tokio::test]
#[ignore = "needs MCP_PYTHON"]
async fn over_stdio() {
    use_the_shop(Client::command(shop())).await;
}

#[tokio::test]
#[ignore = "needs MCP_PYTHON"]
async fn over_streamable_http() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command = tokio::process::Command::from(shop());
    command.arg(address.port().to_string()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut server = command.kill_on_drop(true).spawn().unwrap();
    while TcpStream::connect(address).is_err() {
        assert!(server.try_wait().unwrap().is_none(), "the server did not start");
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    // This server redirects `/mcp/` to `/mcp`.
    use_the_shop(Client::url(format!("http://{address}/mcp/"))).await;
}
