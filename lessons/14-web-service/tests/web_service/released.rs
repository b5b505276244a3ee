//! What an earlier release stored.

use std::{fs, path::Path, time::Duration};

use serde_json::{Value, json};

use crate::service::*;

#[tokio::test]
async fn the_conversations_and_tokens_of_f9b87d2_open_and_are_listed() {
    let stored =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/released/f9b87d2/web-desk");
    let (folder, model) = (folder(), model(Duration::ZERO));
    for file in ["orders.sqlite", "runs.sqlite"] {
        fs::copy(stored.join(file), folder.path(file)).unwrap();
    }
    // The tokens have expired since, and so has the time to ask for a refund.
    let today = "UPDATE tokens SET expires_at = unixepoch() + 3600;
                 UPDATE orders SET delivered_at = unixepoch() WHERE id = 17";
    orders(&folder).execute_batch(today).unwrap();
    let printed: Value =
        serde_json::from_slice(&fs::read(stored.join("printed.json")).unwrap()).unwrap();
    let mut service = Service::start(&folder, model.url(), &[]);
    service.staff = printed["staff"].as_str().unwrap().into();
    service.customers = serde_json::from_value(printed["customers"].clone()).unwrap();
    let [one, two] = &service.customers[..] else { panic!() };

    send(service.begin("A new one")).await;
    let list = read(service.get(one, "conversations")).await;
    let titles = Vec::from_iter(list["items"].as_array().unwrap().iter().map(|it| &it["title"]));
    assert_eq!(titles, ["Where is order 18?", "Please refund order 17.", "A new one"]);
    assert_eq!(service.say("Thanks").await.0, 200);
    assert_eq!(texts(&service.transcript().await, &["customer"]), ["Where is order 18?", "Thanks"]);

    let refused = "conversations/customer-2%2F1";
    assert_eq!(send(service.get(one, refused)).await.0, 404);
    let transcript = read(service.get(two, refused)).await;
    assert!(
        transcript["entries"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["note"] == "They have been ridden.")
    );

    assert_eq!(read(service.decide(&service.cards().await[0], "approve")).await["state"], "done");
    assert_eq!(service.cards().await, json!([]));
    assert_eq!(count(&folder, "SELECT paise FROM refunds"), 320_000);
}
