//! 200 customers at once. With `--nocapture`, these print the figures in docs/benchmarks.md.
//!
//! Each customer asks about an order, asks for its refund, and says thanks. The staff lower every
//! other refund. Two of them approve it at the same moment, on different processes if there are two.
//!
//! They are a program apart, so that no other test has to share the cores with them.

#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "web_service/service.rs"]
mod service;

use std::{
    cell::{Cell, RefCell},
    time::{Duration, Instant},
};

use futures::future::{join, join_all};
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use testkit::{Lesson, Mongod};
use tokio::sync::Mutex;

use service::*;

const CUSTOMERS: usize = 200;
/// The model takes a second over each answer.
const PAUSE: Duration = Duration::from_millis(100);
/// The table `refunds` has no room for a second payment, so this notes each attempt at one.
const SET_UP: &str = "
    CREATE TABLE attempts (order_id INTEGER, call_key TEXT);
    CREATE TRIGGER attempt BEFORE INSERT ON refunds
        BEGIN INSERT INTO attempts VALUES (new.order_id, new.call_key); END;
    WITH RECURSIVE n(id) AS (SELECT 1 UNION SELECT id + 1 FROM n WHERE id < 200)
        INSERT INTO orders SELECT 1000 + id, id, 'Bell', 50000, unixepoch() FROM n";

/// Two of these tests at once would slow each other.
static ALONE: Mutex<()> = Mutex::const_new(());

#[tokio::test]
#[ignore = "needs 1,000 open files"]
async fn two_hundred_conversations_on_sqlite_lose_no_message() {
    let _alone = ALONE.lock().await;
    let load = Load::start(1, "runs.sqlite");
    load.run().await;
    load.report("SQLite, one process");
    assert_eq!(load.failures.get(), 0);
    assert_eq!(count(&load.folder, "SELECT count(*) FROM attempts"), 200);
}

#[tokio::test]
#[ignore = "needs MONGOD, and 1,000 open files"]
async fn two_processes_on_mongodb_lose_no_message_and_pay_once() {
    let _alone = ALONE.lock().await;
    let mongod = Mongod::start(&[]);
    let load = Load::start(2, &mongod.uri("desk"));
    load.run().await;
    load.report("MongoDB, two processes");
    assert_eq!(load.failures.get(), 0);
    assert_eq!(count(&load.folder, "SELECT count(*) FROM attempts"), 200);
}

#[cfg(unix)]
#[tokio::test]
#[ignore = "needs MONGOD, and 1,000 open files"]
async fn killing_one_of_two_processes_loses_nothing_and_pays_once() {
    let _alone = ALONE.lock().await;
    let mongod = Mongod::start(&[]);
    let load = Load::start(2, &mongod.uri("desk"));
    let kill = async {
        until(async || load.approved.get() >= 20).await;
        load.services[1].signal("-KILL");
    };
    join(load.run(), kill).await;
    load.report("MongoDB, one of two processes killed");
    assert!(load.failures.get() > 0, "the kill came too late to test anything");
}

#[tokio::test]
#[ignore = "needs MONGOD"]
async fn two_thousand_waiting_refunds_come_in_pages() {
    let _alone = ALONE.lock().await;
    let mongod = Mongod::start(&[]);
    for (store, runs) in [("SQLite", "runs.sqlite"), ("MongoDB", &mongod.uri("desk"))] {
        let load = Load::start(1, runs);
        let service = &load.services[0];
        for _ in 0..10 {
            let refunds = (1001..).zip(&service.customers).map(|(order, token)| {
                send(service.post(
                    token,
                    "conversations",
                    &json!({"text": format!("Refund {order}")}),
                ))
            });
            join_all(refunds).await;
        }
        let (mut path, mut names, mut times) = ("actions".to_owned(), Vec::new(), Vec::new());
        loop {
            let start = Instant::now();
            let page = read(service.get(&service.staff, &path)).await;
            times.push(start.elapsed());
            names.extend(
                page["items"].as_array().unwrap().iter().map(|it| it["conversation"].to_string()),
            );
            let Some(next) = page["next"].as_str() else { break };
            path = format!("actions?after={next}");
        }
        assert!(names.len() == 2_000 && names.is_sorted_by(|a, b| a < b) && times.len() >= 40);
        times.sort();
        let (median, slowest) = (times[times.len() / 2], times[times.len() - 1]);
        println!("\n{store}, a page of 2,000 refunds: median {median:.1?}, slowest {slowest:.1?}");
    }
}

struct Load {
    folder: Lesson,
    services: Vec<Service>,
    /// For each message: the time until it was saved, and until its turn ended.
    times: RefCell<Vec<(Duration, Duration)>>,
    /// Requests that broke off, or got a server's error.
    failures: Cell<usize>,
    /// Turns and actions that the kill left half done.
    resumed: Cell<usize>,
    approved: Cell<usize>,
}

impl Load {
    fn start(processes: usize, runs: &str) -> Self {
        let (folder, model) = (folder(), model(PAUSE));
        let start = |_| Service::start(&folder, model.url(), &["--runs", runs, "--customers=200"]);
        let services = (0..processes).map(start).collect();
        orders(&folder).execute_batch(SET_UP).unwrap();
        let (times, failures, resumed, approved) = Default::default();
        Self { folder, services, times, failures, resumed, approved }
    }

    async fn run(&self) {
        join_all((1..=CUSTOMERS).map(|customer| self.converse(customer))).await;
        assert_eq!(self.services[0].cards().await, json!([]));
        assert_eq!(count(&self.folder, "SELECT count(*) FROM refunds"), 200);
        let as_approved = "SELECT count(*) FROM refunds WHERE paise = 40000 + order_id % 2 * 10000";
        assert_eq!(count(&self.folder, as_approved), 200);
        // A payment service pays once for each key.
        assert_eq!(count(&self.folder, "SELECT count(DISTINCT call_key) FROM attempts"), 200);
    }

    /// Does whatever the saved conversation calls for next, as the page and its users would.
    async fn converse(&self, customer: usize) {
        let (token, order) = (&self.services[0].customers[customer - 1], 1000 + customer);
        let messages = [format!("Find {order}"), format!("Refund {order}"), "Thanks".into()];
        let mut acknowledged = 0;
        for round in 0..120 {
            // As behind a load balancer, each request may go to another process.
            let at = |offset| &self.services[(customer + round + offset) % self.services.len()];
            let Some(list) = self.read(at(0).get(token, "conversations")).await else { continue };
            let name = list["items"][0]["name"].as_str();
            let chat = name.map_or("conversations".into(), |name| format!("conversations/{name}"));
            let Some(transcript) = self.read(at(0).get(token, &chat)).await else { continue };
            let saved = texts(&transcript, &["customer"]).len();
            assert!(saved >= acknowledged, "a message was lost: {transcript}");
            match (transcript["progress"].as_str(), messages.get(saved)) {
                (Some("waiting"), _) => {
                    let is_lowered = texts(&transcript, &["action"])[0].contains("400 rupees");
                    let choice =
                        if customer.is_multiple_of(2) && !is_lowered { "lower" } else { "approve" };
                    // The first call had the model's id, so the loop has named the second.
                    let id = if is_lowered { "call_2@2" } else { "call_2" };
                    let card = json!({"conversation": name, "action": {"id": id}});
                    let decide = |at: &Service| self.attempt(at.decide(&card, choice));
                    join(decide(at(0)), decide(at(1))).await;
                    self.approved.update(|count| count + usize::from(choice == "approve"));
                    self.wait_for_the_reply(token, &chat).await;
                }
                (Some("unfinished"), _) => {
                    self.resumed.update(|count| count + 1);
                    self.attempt(at(0).post(token, &format!("{chat}/resume"), &json!({}))).await;
                }
                (_, Some(text)) => {
                    let sent = self.attempt(at(0).post(token, &chat, &json!({"text": text}))).await;
                    if let Some((_, 200, times)) = sent {
                        acknowledged = saved + 1;
                        self.times.borrow_mut().push(times);
                    }
                }
                (_, None) => {
                    assert_eq!(texts(&transcript, &["customer"]), messages);
                    assert_eq!(list["items"].as_array().unwrap().len(), 1);
                    let (answers, rupees) =
                        (texts(&transcript, &["model"]), 400 + customer % 2 * 100);
                    let paid = format!("Refunded {rupees} rupees for order {order}.");
                    assert!(answers.len() == 3 && answers[1].contains(&paid), "{transcript}");
                    return;
                }
            }
        }
        panic!("customer {customer} never finished");
    }

    /// As the page does, gives up on a reply that another process was writing after 30 seconds.
    async fn wait_for_the_reply(&self, token: &str, chat: &str) {
        for _ in 0..15 {
            if read(self.services[0].get(token, chat)).await["progress"] != "unfinished" {
                return;
            }
            tokio::time::sleep(Duration::from_secs(2)).await;
        }
    }

    async fn read(&self, request: RequestBuilder) -> Option<Value> {
        Some(serde_json::from_str(&self.attempt(request).await?.0).unwrap())
    }

    /// The body, the status, and the times until the status and the end. `None` if it failed.
    async fn attempt(
        &self,
        request: RequestBuilder,
    ) -> Option<(String, u16, (Duration, Duration))> {
        let start = Instant::now();
        let exchange = async {
            let response = request.send().await.ok()?;
            let (status, head) = (response.status().as_u16(), start.elapsed());
            let body = response.text().await.ok().filter(|_| status < 500)?;
            Some((body, status, (head, start.elapsed())))
        };
        let outcome = exchange.await;
        self.failures.update(|count| count + usize::from(outcome.is_none()));
        outcome
    }

    fn report(&self, title: &str) {
        let (saved, ended): (Vec<_>, Vec<_>) = self.times.borrow().iter().copied().unzip();
        println!("\n{title}: {} whole turns", saved.len());
        for (what, mut times) in [("saved", saved), ("ended", ended)] {
            times.sort();
            let (median, slow) = (times[times.len() / 2], times[times.len() * 99 / 100]);
            println!("  until {what}: median {median:.2?}, 99th percentile {slow:.2?}");
        }
        let attempts = count(&self.folder, "SELECT count(*) FROM attempts");
        let (failures, resumed) = (self.failures.get(), self.resumed.get());
        println!("  {failures} failed requests, {resumed} resumed, {attempts} attempts to pay");
        // Only Linux has these files. It counts CPU time in hundredths of a second.
        let file = |name| {
            std::fs::read_to_string(format!("/proc/{}/{name}", self.services[0].process.id()))
        };
        if let (Ok(status), Ok(stat)) = (file("status"), file("stat")) {
            let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim();
            let ticks = stat.split(' ').skip(13).take(2).map(|it| it.parse::<f64>().unwrap());
            println!("  first process: peak {peak}, {:.1} CPU-s", ticks.sum::<f64>() / 100.0);
        }
    }
}
