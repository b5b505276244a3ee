//! Who may do what, and how much.

use std::time::Duration;

use reqwest::Method;
use serde_json::json;
use testkit::{expect_contains, expect_lacks};

use crate::service::*;

#[tokio::test]
async fn each_address_needs_the_right_token() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let service = Service::start(&folder, model.url(), &[]);
    send(service.begin(REFUND)).await;
    let (customer, staff, chat) = (&service.customers[0], &service.staff, service.chat().await);
    for (method, path, wrong_role) in [
        (Method::GET, "conversations", staff),
        (Method::POST, "conversations", staff),
        (Method::GET, &chat, staff),
        (Method::POST, &chat, staff),
        (Method::DELETE, &chat, staff),
        (Method::POST, &format!("{chat}/resume"), staff),
        (Method::GET, "actions", customer),
        (Method::POST, "actions", customer),
        (Method::GET, &format!("transcripts/{}", service.name().await), customer),
    ] {
        let body = decision(&service.cards().await[0], "approve");
        for (token, expected) in [("", 401), (&staff[1..], 401), (wrong_role, 403)] {
            let request = service.request(method.clone(), token, path).json(&body);
            assert_eq!(send(request).await.0, expected, "{path}");
        }
    }
    assert_eq!(service.cards().await[0]["action"]["state"], "waiting");

    let stored = std::fs::read(folder.path("orders.sqlite")).unwrap();
    expect_lacks("the database", staff, &String::from_utf8_lossy(&stored));
    orders(&folder).execute("UPDATE tokens SET expires_at = unixepoch()", []).unwrap();
    assert_eq!(send(service.get(staff, "me")).await.0, 401);
}

#[tokio::test]
async fn a_customer_sees_only_their_own_conversations_and_orders() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let service = Service::start(&folder, model.url(), &[]);
    let [one, two] = &service.customers[..] else { panic!() };
    send(service.begin("Mine")).await;
    assert_eq!(read(service.get(two, "conversations")).await["items"], json!([]));
    let (chat, message) = (service.chat().await, json!({"text": "Find 17"}));
    for method in [Method::GET, Method::POST, Method::DELETE] {
        assert_eq!(send(service.request(method, two, &chat).json(&message)).await.0, 404);
    }
    let (_, events) = send(service.post(two, "conversations", &message)).await;
    expect_contains("the stream", "has no order 17", &events);

    send(service.begin("More")).await;
    let list = read(service.get(one, "conversations")).await;
    assert_eq!(
        [0, 1, 2].map(|it| list["items"][it]["title"].as_str()),
        [Some("Mine"), Some("More"), None]
    );
}

#[tokio::test]
async fn a_deleted_conversation_does_not_come_back() {
    let (folder, model) = (folder(), model(Duration::from_millis(50)));
    let service = Service::start(&folder, model.url(), &[]);
    let stream = service.begin("Hello").send().await.unwrap();
    let (token, chat) = (&service.customers[0], service.chat().await);
    assert_eq!(send(service.request(Method::DELETE, token, &chat)).await.0, 200);
    stream.text().await.unwrap();
    assert_eq!(send(service.post(token, &chat, &json!({"text": "Hello"}))).await.0, 404);
    send(service.begin("Hello")).await;
    assert_ne!(service.chat().await, chat);
}

#[tokio::test]
async fn a_request_from_another_site_is_refused() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let service = Service::start(&folder, model.url(), &[]);
    for origin in ["https://shop.example", "http://127.0.0.1", "null"] {
        assert_eq!(send(service.begin("Hello").header("origin", origin)).await.0, 403, "{origin}");
    }
    assert!(model.requests().is_empty());
    let own = service.begin("Hello").header("origin", &service.url).send().await.unwrap();
    assert_eq!(own.status(), 200);
    assert!(own.headers().contains_key("content-security-policy"));
}

#[tokio::test]
async fn a_message_has_limits_on_its_size_and_rate() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let service = Service::start(&folder, model.url(), &[]);
    for (text, status, words) in [
        (" \n".into(), 400, "blank"),
        ("固".repeat(4_001), 413, "4000"),
        ("a".repeat(66_000), 413, "4000"),
    ] {
        let response = send(service.begin(&text)).await;
        assert_eq!(response.0, status);
        expect_contains("the refusal", words, &response.1);
    }
    assert_eq!(send(service.post(&service.customers[0], "conversations", &json!({}))).await.0, 400);
    assert!(model.requests().is_empty());

    assert_eq!(send(service.begin(&"固".repeat(4_000))).await.0, 200);
    for _ in 1..20 {
        assert_eq!(service.resume().await.0, 200);
    }
    assert_eq!(send(service.begin("One more")).await.0, 429);
    assert_eq!(
        send(service.post(&service.customers[1], "conversations", &json!({"text": "Hi"}))).await.0,
        200
    );
}

#[tokio::test]
async fn a_days_tokens_are_counted_across_processes_and_do_not_hold_up_the_staff() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let services = [(); 2].map(|()| Service::start(&folder, model.url(), &["--daily-tokens=10"]));
    assert_eq!(send(services[0].begin(REFUND)).await.0, 200);
    assert_eq!((services[1].say("Well?").await.0, services[1].resume().await.0), (429, 429));
    let card = &services[1].cards().await[0];
    assert_eq!(read(services[1].decide(card, "approve")).await["state"], "done");
    services[1].answered().await;

    let folder = crate::service::folder();
    let service = Service::start(&folder, model.url(), &["--daily-tokens=10"]);
    send(service.begin("Hello")).await;
    orders(&folder).execute("UPDATE spending SET day = date('now', '-1 day')", []).unwrap();
    assert_eq!(service.say("Good morning").await.0, 200);
}
