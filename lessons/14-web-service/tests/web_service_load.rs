//! 200 customers at once. With `--nocapture`, these print the figures in docs/benchmarks.md.
//!
//! Each customer asks about an order, asks for its refund, and says thanks. Two members of staff
//! approve each refund at the same moment, on different processes if there are two.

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

use service::*;
use tokio::sync::Mutex;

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
        assert_eq!(self.services[0].open_actions().await, json!([]));
        assert_eq!(count(&self.folder, "SELECT count(*) FROM refunds"), 200);
        // A payment service pays once for each key.
        assert_eq!(count(&self.folder, "SELECT count(DISTINCT call_key) FROM attempts"), 200);
    }

    /// Does whatever the saved conversation calls for next, as the page and its users would.
    async fn converse(&self, customer: usize) {
        let (token, order) = (&self.services[0].customers[customer - 1], 1000 + customer);
        let messages = [format!("Find {order}"), format!("Refund {order}"), "Thanks".into()];
        let mut acknowledged = 0;
        for round in 0..60 {
            // As behind a load balancer, each request may go to another process.
            let at = |offset| &self.services[(customer + round + offset) % self.services.len()];
            let Some((transcript, ..)) = self.attempt(at(0).get(token, CHAT)).await else {
                continue;
            };
            let transcript: Value = serde_json::from_str(&transcript).unwrap_or_default();
            let saved = texts(&transcript, &["customer"]).len();
            assert!(saved >= acknowledged, "a message was lost: {transcript}");
            match (transcript["progress"].as_str(), messages.get(saved)) {
                (Some("waiting"), _) => {
                    let mut approval = decision(customer, "approve");
                    // The first call had the model's id, so the loop has named the second.
                    approval["id"] = "call_2".into();
                    let approve =
                        |at: &Service| self.attempt(at.post(&at.staff, "actions", &approval));
                    join(approve(at(0)), approve(at(1))).await;
                    self.approved.update(|count| count + 1);
                }
                (Some("unfinished"), _) => {
                    self.resumed.update(|count| count + 1);
                    self.attempt(at(0).post(token, "conversations/1/resume", &json!({}))).await;
                }
                (_, Some(text)) => {
                    let sent = self.attempt(at(0).post(token, CHAT, &json!({"text": text}))).await;
                    if let Some((_, 200, times)) = sent {
                        acknowledged = saved + 1;
                        self.times.borrow_mut().push(times);
                    }
                }
                (_, None) => {
                    assert_eq!(texts(&transcript, &["customer"]), messages);
                    let answers = texts(&transcript, &["model"]);
                    let paid = echo(&format!("Refunded 500 rupees for order {order}."));
                    assert!(answers.len() == 3 && answers[1].starts_with(&paid), "{transcript}");
                    return;
                }
            }
        }
        panic!("customer {customer} never finished");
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
