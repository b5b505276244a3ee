//! The real server, used over HTTP.

mod guards;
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
async fn a_turn_streams_its_calls_and_text_and_outlasts_a_kill() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let first = Service::start(&folder, model.url(), &[]);
    let (status, events) = send(first.say("Find 18")).await;
    assert_eq!(status, 200);
    let start = "event: step\ndata: 1\n\nevent: call\ndata: \"find_order\"\n\n\
        event: step\ndata: 2\n\nevent: text\ndata: \"Re";
    assert!(events.starts_with(start), "{events}");
    assert!(events.ends_with("event: end\ndata: \"ended\"\n\n"), "{events}");

    let (token, before) = (first.customers[0].clone(), first.transcript().await);
    drop(first);
    let second = Service::start(&folder, model.url(), &[]);
    assert_ne!(second.customers[0], token);
    assert_eq!(read(second.get(&token, CHAT)).await, before);
    let answer = echo("Order 18: Chain wax, 650 rupees, on its way");
    assert_eq!(texts(&before, &["customer", "call", "model"]), ["Find 18", "find_order", &answer]);
}

#[tokio::test]
async fn a_customer_is_sent_no_prompt_result_correction_or_inner_error() {
    let model = Server::start([
        chat::answer(r#"{"name": "find_order", "arguments": {"order": 18}}"#),
        chat::call("find_order", json!({"order": 18})),
        Reply::status(400, r#"{"error": {"message": "account acme-7 is closed"}}"#),
        chat::answer("Soon.\n\nevent: end\ndata: \"forged\""),
    ]);
    let folder = folder();
    let service = Service::start(&folder, model.url(), &[]);
    let (_, failed) = send(service.say("Where is it?")).await;
    expect_contains("the stream", "event: error", &failed);
    let (_, resumed) = send(service.resume()).await;
    assert_eq!(resumed.matches("\nevent: end").count(), 1, "{resumed}");

    let transcript = service.transcript().await;
    assert_eq!(texts(&transcript, &["customer"]), ["Where is it?"]);
    assert_eq!(texts(&transcript, &["model"]).len(), 1);
    for secret in ["bicycle shop", "Chain wax", "acme-7"] {
        expect_lacks("what was sent", secret, &format!("{failed}{resumed}{transcript}"));
    }
    expect_contains("the log", "acme-7", &std::fs::read_to_string(folder.path("log")).unwrap());
}

#[tokio::test]
async fn a_closed_connection_stops_the_models_request_and_loses_nothing() {
    let (folder, silent) = (folder(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let first = Service::start(&folder, &format!("http://{}", silent.local_addr().unwrap()), &[]);
    let response = first.say("Hello").send().await.unwrap();
    let (mut request, _) = silent.accept().await.unwrap();
    drop(response);
    // This ends only when the server hangs up on the model, which it would otherwise do after 60 s.
    let mut sent = Vec::new();
    let hung_up = tokio::time::timeout(Duration::from_secs(30), request.read_to_end(&mut sent));
    assert!(hung_up.await.is_ok());

    assert_eq!(send(first.say("Anyone there?")).await.0, 409);
    drop(first);
    let second = Service::start(&folder, model(Duration::ZERO).url(), &[]);
    assert_eq!(second.transcript().await["progress"], "unfinished");
    send(second.resume()).await;
    assert_eq!(
        texts(&second.transcript().await, &["customer", "model"]),
        ["Hello", &echo("Hello")]
    );
}

#[tokio::test]
async fn messages_sent_at_once_to_two_processes_are_never_interleaved() {
    let (folder, model) = (folder(), model(Duration::from_millis(20)));
    let services = [(); 2].map(|()| Service::start(&folder, model.url(), &[]));
    let messages = Vec::from_iter((0..12).map(|number| format!("Message{number}")));
    let sent = messages.iter().zip(services.iter().cycle()).map(|(text, to)| send(to.say(text)));
    let statuses = Vec::from_iter(join_all(sent).await.into_iter().map(|(status, _)| status));
    assert!(statuses.contains(&200) && statuses.iter().all(|it| [200, 409].contains(it)));

    let said = texts(&services[0].transcript().await, &["customer", "model"]);
    assert!(said.chunks(2).all(|turn| turn[1] == echo(&turn[0])), "{said:?}");
    for (text, status) in messages.iter().zip(statuses) {
        assert_eq!(said.contains(text), status == 200, "{text}");
    }
}

#[tokio::test]
async fn a_refund_waits_for_the_staff_and_one_approval_of_many_counts() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let services = [(); 2].map(|()| Service::start(&folder, model.url(), &[]));
    expect_contains("the stream", "data: \"waiting\"", &send(services[0].say(REFUND)).await.1);
    assert_eq!(send(services[0].say("Well?")).await.0, 409);
    let preview = "Refund 3,200 rupees to customer 1 for order 17 (Helmet)";
    assert_eq!(services[1].open_actions().await[0]["preview"], preview);
    assert_eq!(count(&folder, PAID), 0);

    let approvals = services.iter().cycle().take(6).map(|it| send(it.decide(1, "approve")));
    let mut statuses = Vec::from_iter(join_all(approvals).await.into_iter().map(|it| it.0));
    statuses.sort();
    assert_eq!((statuses, count(&folder, PAID)), (vec![200, 409, 409, 409, 409, 409], 1));
    assert_eq!(services[0].transcript().await["entries"][1]["state"], "done");
    assert_eq!(services[0].open_actions().await, json!([]));
}

#[tokio::test]
async fn a_refusal_pays_nothing_and_the_model_reads_why() {
    let (folder, model) = (folder(), model(Duration::ZERO));
    let service = Service::start(&folder, model.url(), &[]);
    send(service.say(REFUND)).await;
    assert_eq!(read(service.decide(1, "refuse")).await, "refused");
    expect_contains("the answer", "Worn.", &texts(&service.transcript().await, &["model"])[0]);
    assert_eq!((send(service.decide(1, "approve")).await.0, count(&folder, PAID)), (409, 0));
}

#[tokio::test]
async fn a_failed_refund_stays_listed_until_it_is_retried_or_settled() {
    for (choice, state, paid) in [("retry", "done", 1), ("settle", "settled", 0)] {
        let (folder, model) = (folder(), model(Duration::ZERO));
        let service = Service::start(&folder, model.url(), &[]);
        send(service.say(REFUND)).await;
        let fault =
            "CREATE TRIGGER fault BEFORE INSERT ON refunds BEGIN SELECT raise(FAIL, 'no'); END";
        orders(&folder).execute_batch(fault).unwrap();
        assert_eq!(read(service.decide(1, "approve")).await, "failed");
        assert_eq!(service.open_actions().await[0]["state"], "failed");
        assert_eq!(service.transcript().await["entries"][1]["state"], "failed");

        orders(&folder).execute_batch("DROP TRIGGER fault").unwrap();
        assert_eq!(read(service.decide(1, choice)).await, state);
        assert_eq!((service.open_actions().await, count(&folder, PAID)), (json!([]), paid));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn shutdown_lets_a_started_refund_finish() {
    for signal in ["-TERM", "-INT"] {
        let (folder, model) = (folder(), model(Duration::ZERO));
        let mut first = Service::start(&folder, model.url(), &[]);
        send(first.say(REFUND)).await;
        // The refund starts, and then has to wait for this lock.
        let lock = orders(&folder);
        lock.execute_batch("BEGIN IMMEDIATE").unwrap();
        let approval = tokio::spawn(first.decide(1, "approve").send());
        until(async || first.open_actions().await[0]["state"] == "unknown").await;
        // With the staff gone, no connection keeps the server alive.
        approval.abort();
        first.signal(signal);
        until(async || first.get("", "me").send().await.is_err()).await;
        drop(lock);
        assert!(first.process.wait().unwrap().success());

        let second = Service::start(&folder, model.url(), &[]);
        assert_eq!((second.open_actions().await, count(&folder, PAID)), (json!([]), 1));
        send(second.resume()).await;
        let answers = texts(&second.transcript().await, &["model"]);
        assert_eq!(answers, [echo("Refunded 3,200 rupees for order 17.")]);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn shutdown_does_not_wait_for_the_model() {
    let (folder, model) =
        (folder(), Server::start([Reply::Stall(chat::delta(json!({"content": "Hi"})))]));
    let mut service = Service::start(&folder, model.url(), &[]);
    let (mut response, mut events) = (service.say("Hello").send().await.unwrap(), Vec::new());
    // The text comes while the model's reply is still open.
    while !events.ends_with(b"data: \"Hi\"\n\n") {
        events.extend(response.chunk().await.unwrap().unwrap());
    }
    service.signal("-TERM");
    expect_contains("the stream", "Your message is saved", &response.text().await.unwrap());
    assert!(service.process.wait().unwrap().success());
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
