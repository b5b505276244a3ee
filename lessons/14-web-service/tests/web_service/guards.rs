//! Who may do what, and how much.

use std::time::Duration;

use serde_json::json;
use testkit::{expect_contains, expect_lacks};

use crate::service::*;

#[tokio::test]
async fn each_address_needs_the_right_token() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let service = Service::start(&folder, model.url(), &[]);
    send(service.say(REFUND)).await;
    let (customer, staff) = (&service.customers[0], &service.staff);
    let (message, approval) = (json!({"text": "Hello"}), decision(1, "approve"));
    for (path, body, wrong_role) in [
        ("conversations", None, staff),
        (CHAT, None, staff),
        (CHAT, Some(&message), staff),
        ("conversations/1/resume", Some(&message), staff),
        ("actions", None, customer),
        ("actions", Some(&approval), customer),
    ] {
        for (token, expected) in [("", 401), (&staff[1..], 401), (wrong_role, 403)] {
            let request = body.map_or(service.get(token, path), |it| service.post(token, path, it));
            assert_eq!(send(request).await.0, expected, "{path}");
        }
    }
    assert_eq!(service.open_actions().await[0]["state"], "waiting");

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
    send(service.say("Mine")).await;
    assert_eq!(read(service.get(two, "conversations")).await, json!([]));
    assert_eq!(send(service.get(two, CHAT)).await.0, 404);

    let (_, events) = send(service.post(two, CHAT, &json!({"text": "Find 17"}))).await;
    expect_contains("the stream", "has no order 17", &events);
    for (number, status) in [(0, 404), (3, 404), (2, 200), (201, 404)] {
        let path = format!("conversations/{number}");
        assert_eq!(send(service.post(one, &path, &json!({"text": "More"}))).await.0, status);
    }
    assert_eq!(read(service.get(one, "conversations")).await, json!(["Mine", "More"]));
}

#[tokio::test]
async fn a_request_from_another_site_is_refused() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let service = Service::start(&folder, model.url(), &[]);
    for origin in ["https://shop.example", "http://127.0.0.1", "null"] {
        assert_eq!(send(service.say("Hello").header("origin", origin)).await.0, 403, "{origin}");
    }
    assert!(model.requests().is_empty());
    let own = service.say("Hello").header("origin", &service.url).send().await.unwrap();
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
        let response = send(service.say(&text)).await;
        assert_eq!(response.0, status);
        expect_contains("the refusal", words, &response.1);
    }
    assert_eq!(send(service.post(&service.customers[0], CHAT, &json!({}))).await.0, 400);
    assert!(model.requests().is_empty());

    assert_eq!(send(service.say(&"固".repeat(4_000))).await.0, 200);
    for _ in 1..20 {
        assert_eq!(send(service.resume()).await.0, 200);
    }
    assert_eq!(send(service.say("One more")).await.0, 429);
    assert_eq!(
        send(service.post(&service.customers[1], CHAT, &json!({"text": "Hi"}))).await.0,
        200
    );
}

#[tokio::test]
async fn listing_conversations_has_a_rate_limit_of_its_own() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let service = Service::start(&folder, model.url(), &[]);
    let list = |customer: usize| send(service.get(&service.customers[customer], "conversations"));
    for _ in 0..120 {
        assert_eq!(list(0).await.0, 200);
    }
    assert_eq!((list(0).await.0, list(1).await.0), (429, 200));
    assert_eq!(send(service.say("Hello")).await.0, 200);
}
