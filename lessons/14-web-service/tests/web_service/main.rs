//! The real server, used over HTTP.

mod guards;
mod released;
mod service;
#[cfg(all(unix, feature = "otel"))]
mod traces;

use std::time::Duration;

use futures::future::join_all;
use serde_json::json;
use service::*;
use testkit::{Reply, Server, chat, expect_contains, expect_lacks};
use tokio::{io::AsyncReadExt, net::TcpListener};

const PAID: &str = "SELECT count(*) FROM refunds";

#[tokio::test]
async fn a_turn_is_streamed_and_outlasts_a_kill() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let first = Service::start(&folder, model.url(), &[]);
    let (status, events) = send(first.begin("Find 18")).await;
    assert_eq!(status, 200);
    let saved = format!("event: saved\ndata: \"{}\"\n\n", first.name().await);
    assert!(events.starts_with(&format!("{saved}{saved}event: reply\ndata: \"<p>Re")), "{events}");
    assert!(events.ends_with("event: end\ndata: \"ended\"\n\n"), "{events}");

    let (token, before) = (first.customers[0].clone(), first.transcript().await);
    drop(first);
    let second = Service::start(&folder, model.url(), &[]);
    assert_ne!(second.customers[0], token);
    assert_eq!(read(second.get(&token, &second.chat().await)).await, before);
    let answer = echo("Order 18: Chain wax, 650 rupees, on its way");
    assert_eq!(texts(&before, &["customer", "model"]), ["Find 18", &answer]);
}

#[tokio::test]
async fn a_customer_is_sent_no_prompt_tool_correction_or_inner_error() {
    let model = Server::start([
        chat::answer(r#"{"name": "find_order", "arguments": {"order": 18}}"#),
        chat::call("find_order", json!({"order": 18})),
        Reply::status(400, r#"{"error": {"message": "account acme-7 is closed"}}"#),
        chat::answer("Soon.\n\nevent: end\ndata: \"forged\""),
    ]);
    let folder = folder();
    let service = Service::start(&folder, model.url(), &[]);
    let (_, failed) = send(service.begin("Where is it?")).await;
    expect_contains("the stream", "event: error", &failed);
    let (_, resumed) = service.resume().await;
    assert_eq!(resumed.matches("\nevent: end").count(), 1, "{resumed}");

    let transcript = service.transcript().await;
    assert_eq!(texts(&transcript, &["customer"]), ["Where is it?"]);
    assert_eq!(texts(&transcript, &["model"]).len(), 1);
    for secret in ["bicycle shop", "find_order", "Chain wax", "acme-7"] {
        expect_lacks("what was sent", secret, &format!("{failed}{resumed}{transcript}"));
    }
    expect_contains("the log", "acme-7", &std::fs::read_to_string(folder.path("log")).unwrap());
}

#[tokio::test]
async fn a_closed_connection_stops_the_models_request_and_loses_nothing() {
    let (folder, silent) = (folder(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let first = Service::start(&folder, &format!("http://{}", silent.local_addr().unwrap()), &[]);
    let response = first.begin("Hello").send().await.unwrap();
    let (mut request, _) = silent.accept().await.unwrap();
    drop(response);
    // This ends only when the server hangs up on the model, which it would otherwise do after 60 s.
    let mut sent = Vec::new();
    let hung_up = tokio::time::timeout(Duration::from_secs(30), request.read_to_end(&mut sent));
    assert!(hung_up.await.is_ok());
    until(async || first.transcript().await["progress"] == "stopped").await;

    drop(first);
    let second = Service::start(&folder, model(Duration::ZERO).url(), &[]);
    second.resume().await;
    let said = texts(&second.transcript().await, &["customer", "model"]);
    assert_eq!(said, ["Hello", &echo("Hello")]);
}

#[tokio::test]
async fn of_messages_sent_at_once_to_two_processes_those_with_200_are_saved_once() {
    let (folder, model) = (folder(), model(Duration::from_millis(20)));
    let services = [(); 2].map(|()| Service::start(&folder, model.url(), &[]));
    send(services[0].begin("Hello")).await;
    let messages = Vec::from_iter((0..12).map(|number| format!("Message{number}")));
    let sent = messages.iter().zip(services.iter().cycle()).map(|(text, to)| to.say(text));
    let statuses = Vec::from_iter(join_all(sent).await.into_iter().map(|(status, _)| status));
    assert!(statuses.contains(&200) && statuses.iter().all(|it| [200, 409].contains(it)));

    let said = texts(&services[0].answered().await, &["customer", "model"]);
    assert_eq!(said[said.len() - 1], echo(&said[said.len() - 2]));
    for (text, status) in messages.iter().zip(statuses) {
        assert_eq!(
            said.iter().filter(|it| *it == text).count(),
            usize::from(status == 200),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_refund_waits_for_the_staff_and_one_approval_of_many_counts() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let services = [(); 2].map(|()| Service::start(&folder, model.url(), &[]));
    expect_contains("the stream", "data: \"waiting\"", &send(services[0].begin(REFUND)).await.1);
    expect_contains("the stream", &echo("Well?"), &services[0].say("Well?").await.1);
    let card = &services[1].cards().await[0];
    assert_eq!(card["action"]["text"], "Refund 3,200 rupees to customer 1 for order 17 (Helmet)");
    assert_eq!(count(&folder, PAID), 0);

    let approvals = services.iter().cycle().take(6).map(|it| send(it.decide(card, "approve")));
    let mut statuses = Vec::from_iter(join_all(approvals).await.into_iter().map(|it| it.0));
    statuses.sort();
    assert_eq!((statuses, count(&folder, PAID)), (vec![200, 409, 409, 409, 409, 409], 1));
    assert_eq!(services[0].transcript().await["entries"][1]["state"], "done");
    assert_eq!(services[0].cards().await, json!([]));
}

#[tokio::test]
async fn an_approval_while_a_reply_is_written_loses_neither() {
    let (folder, model) = (folder(), model(Duration::from_millis(100)));
    let service = Service::start(&folder, model.url(), &[]);
    send(service.begin(REFUND)).await;
    let message =
        service.post(&service.customers[0], &service.chat().await, &json!({"text": "Well?"}));
    let stream = message.send().await.unwrap();
    let card = &service.cards().await[0];
    // If the reply is saved in the middle of an approval, that is refused and can be sent again.
    let mut decided = send(service.decide(card, "approve")).await;
    if decided.0 == 409 {
        decided = send(service.decide(card, "approve")).await;
    }
    expect_contains("the decision", r#""state":"done""#, &decided.1);
    expect_lacks("the stream", "event: error", &stream.text().await.unwrap());
    let transcript = service.answered().await;
    assert_eq!(texts(&transcript, &["customer"]), [REFUND, "Well?"]);
    expect_contains("the answer", "Refunded 3,200", texts(&transcript, &["model"]).last().unwrap());
}

#[tokio::test]
async fn a_lowered_refund_needs_an_approval_of_its_own() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let service = Service::start(&folder, model.url(), &[]);
    send(service.begin(REFUND)).await;
    let old = &service.cards().await[0];
    for rupees in [json!(0), json!(3_200), json!(99_000), json!(-1), json!(1.5)] {
        let mut decision = decision(old, "lower");
        decision["rupees"] = rupees;
        assert_eq!(send(service.post(&service.staff, "actions", &decision)).await.0, 400);
    }
    let lowered = read(service.decide(old, "lower")).await;
    assert_eq!((send(service.decide(old, "approve")).await.0, count(&folder, PAID)), (409, 0));
    let new = &service.cards().await[0];
    assert_eq!(new["action"], lowered);
    assert_eq!(read(service.decide(new, "approve")).await["state"], "done");
    assert_eq!(count(&folder, "SELECT paise FROM refunds"), 40_000);
}

#[tokio::test]
async fn a_refusal_pays_nothing_and_the_customer_and_the_model_read_why() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let service = Service::start(&folder, model.url(), &[]);
    send(service.begin(REFUND)).await;
    let card = &service.cards().await[0];
    assert_eq!(read(service.decide(card, "refuse")).await["state"], "refused");
    let transcript = service.answered().await;
    assert_eq!(transcript["entries"][1]["note"], "Worn.");
    expect_contains("the answer", "Worn.", &texts(&transcript, &["model"])[0]);
    assert_eq!((send(service.decide(card, "approve")).await.0, count(&folder, PAID)), (409, 0));
}

#[tokio::test]
async fn a_failed_refund_stays_listed_until_it_is_retried_or_settled() {
    for (choice, state, paid) in [("retry", "done", 1), ("settle", "settled", 0)] {
        let (folder, model) = (folder(), model(Duration::ZERO));
        let service = Service::start(&folder, model.url(), &[]);
        send(service.begin(REFUND)).await;
        let fault =
            "CREATE TRIGGER fault BEFORE INSERT ON refunds BEGIN SELECT raise(FAIL, 'no'); END";
        orders(&folder).execute_batch(fault).unwrap();
        let card = &service.cards().await[0];
        assert_eq!(read(service.decide(card, "approve")).await["state"], "failed");
        assert_eq!(service.cards().await[0]["action"]["state"], "failed");
        let entry = &service.answered().await["entries"][1];
        assert_eq!((&entry["state"], &entry["note"]), (&json!("failed"), &json!(null)));

        orders(&folder).execute_batch("DROP TRIGGER fault").unwrap();
        assert_eq!(read(service.decide(card, choice)).await["state"], state);
        assert_eq!((service.cards().await, count(&folder, PAID)), (json!([]), paid));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn shutdown_lets_a_started_refund_finish() {
    for signal in ["-TERM", "-INT"] {
        let (folder, model) = (folder(), model(Duration::ZERO));
        let mut first = Service::start(&folder, model.url(), &[]);
        send(first.begin(REFUND)).await;
        let card = &first.cards().await[0];
        // The refund starts, and then has to wait for this lock.
        let lock = orders(&folder);
        lock.execute_batch("BEGIN IMMEDIATE").unwrap();
        let approval = tokio::spawn(first.decide(card, "approve").send());
        until(async || first.cards().await[0]["action"]["state"] == "unknown").await;
        // With the staff gone, no connection keeps the server alive.
        approval.abort();
        first.signal(signal);
        until(async || first.get("", "me").send().await.is_err()).await;
        drop(lock);
        assert!(first.process.wait().unwrap().success());

        let second = Service::start(&folder, model.url(), &[]);
        assert_eq!((second.cards().await, count(&folder, PAID)), (json!([]), 1));
        second.resume().await;
        let answers = texts(&second.transcript().await, &["model"]);
        assert_eq!(answers, [echo("Refunded 3,200 rupees for order 17.")]);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn shutdown_does_not_wait_for_the_model_and_keeps_what_it_wrote() {
    let (folder, model) =
        (folder(), Server::start([Reply::Stall(chat::delta(json!({"content": "Hi"})))]));
    let mut service = Service::start(&folder, model.url(), &[]);
    let (mut response, mut events) = (service.begin("Hello").send().await.unwrap(), Vec::new());
    // The text comes while the model's reply is still open.
    while !events.ends_with(b"data: \"<p>Hi</p>\"\n\n") {
        events.extend(response.chunk().await.unwrap().unwrap());
    }
    service.signal("-TERM");
    assert_eq!(response.text().await.unwrap(), "event: end\ndata: \"stopped\"\n\n");
    assert!(service.process.wait().unwrap().success());
    let transcript = Service::start(&folder, model.url(), &[]).transcript().await;
    assert_eq!(texts(&transcript, &["model"]), ["Hi"]);
}

#[tokio::test]
async fn a_run_that_cannot_be_read_is_named_and_hides_no_other() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let service = Service::start(&folder, model.url(), &[]);
    send(service.begin(REFUND)).await;
    send(service.post(&service.customers[1], "conversations", &json!({"text": "Refund 21"}))).await;
    let (name, runs) = (service.name().await, folder.path("runs.sqlite"));
    let damage = "UPDATE runs SET json = '{' WHERE name = ?";
    rusqlite::Connection::open(runs).unwrap().execute(damage, [&name]).unwrap();
    let cards = service.cards().await;
    assert_eq!((&cards[0]["conversation"], &cards[1]["customer"]), (&json!(name), &json!(2)));
    assert_eq!(read(service.decide(&cards[1], "approve")).await["state"], "done");
}

#[test]
fn a_bad_address_or_store_is_named() {
    let (folder, taken) =
        (folder().file("notes.txt", "Mine, and no database."), model(Duration::ZERO));
    let address = taken.url().trim_start_matches("http://");
    folder.run(&["serve", "--listen", address]).failure(1, &[address, "--listen"]);
    folder.run(&["serve", "--listen", "nowhere"]).failure(2, &["--listen"]);
    for flag in ["--runs", "--orders"] {
        folder
            .run(&["serve", "--listen=127.0.0.1:0", flag, "notes.txt"])
            .failure(1, &["notes.txt"]);
    }
}
