//! The real program as a process, a client for it, and a scripted model on loopback.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
    time::Duration,
};

use reqwest::{Client, RequestBuilder};
use rusqlite::Connection;
use serde_json::{Value, json};
use testkit::{Lesson, Reply, Server, chat};

pub const CHAT: &str = "conversations/1";
pub const REFUND: &str = "Refund 17";

pub fn folder() -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_web-service"))
}

pub fn orders(folder: &Lesson) -> Connection {
    Connection::open(folder.path("orders.sqlite")).unwrap()
}

pub fn count(folder: &Lesson, sql: &str) -> u32 {
    orders(folder).query_row(sql, [], |row| row.get(0)).unwrap()
}

/// Calls a tool for `Refund N` and `Find N`. Otherwise it streams the last message back, in ten
/// pieces with `pause` before each.
pub fn model(pause: Duration) -> Server {
    Server::answering(move |request| {
        let last = request.body["messages"].as_array().unwrap().last().unwrap();
        let text = last["content"].as_str().unwrap();
        let order = |number: &str| json!({"order": number.parse::<u32>().unwrap()});
        match text.split_once(' ') {
            Some(("Refund", number)) => chat::call("refund", order(number)),
            Some(("Find", number)) => chat::call("find_order", order(number)),
            _ => {
                let pieces = ["Re"].into_iter().chain(["."; 8]).chain([text]);
                let mut events =
                    Vec::from_iter(pieces.map(|it| chat::delta(json!({"content": it}))));
                events[9] += "data: [DONE]\n\n";
                Reply::Stream(events, pause)
            }
        }
    })
}

pub fn echo(text: &str) -> String {
    format!("Re........{text}")
}

/// It is killed when this is dropped.
pub struct Service {
    pub process: Child,
    pub url: String,
    pub staff: String,
    pub customers: Vec<String>,
    http: Client,
}

impl Service {
    pub fn start(folder: &Lesson, model: &str, args: &[&str]) -> Self {
        let serve = ["serve", "--json", "--listen", "127.0.0.1:0", "--live", "--base-url", model];
        let log = std::fs::File::options().create(true).append(true).open(folder.path("log"));
        let mut command = folder.command(&[&serve[..], args].concat());
        let mut process = command.stderr(Stdio::from(log.unwrap())).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next();
        let line =
            line.unwrap_or_else(|| panic!("{:?}", std::fs::read_to_string(folder.path("log"))));
        let printed: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        Self {
            process,
            url: text(&printed["url"]),
            staff: text(&printed["staff"]),
            customers: printed["customers"].as_array().unwrap().iter().map(text).collect(),
            http: Client::builder().no_proxy().timeout(Duration::from_secs(120)).build().unwrap(),
        }
    }

    pub fn get(&self, token: &str, path: &str) -> RequestBuilder {
        self.http.get(format!("{}/api/{path}", self.url)).bearer_auth(token)
    }

    pub fn post(&self, token: &str, path: &str, body: &Value) -> RequestBuilder {
        self.http.post(format!("{}/api/{path}", self.url)).bearer_auth(token).json(body)
    }

    /// Customer 1 writes in their first conversation.
    pub fn say(&self, text: &str) -> RequestBuilder {
        self.post(&self.customers[0], CHAT, &json!({"text": text}))
    }

    pub fn resume(&self) -> RequestBuilder {
        self.post(&self.customers[0], "conversations/1/resume", &json!({}))
    }

    pub async fn transcript(&self) -> Value {
        read(self.get(&self.customers[0], CHAT)).await
    }

    pub async fn open_actions(&self) -> Value {
        read(self.get(&self.staff, "actions")).await
    }

    /// The staff decide the first action of a customer's first conversation.
    pub fn decide(&self, customer: usize, choice: &str) -> RequestBuilder {
        self.post(&self.staff, "actions", &decision(customer, choice))
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: &str) {
        let mut kill = std::process::Command::new("kill");
        assert!(kill.args([signal, &self.process.id().to_string()]).status().unwrap().success());
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub fn decision(customer: usize, choice: &str) -> Value {
    json!({"customer": customer, "conversation": 1, "id": "id0", "choice": choice, "note": "Worn."})
}

/// The status and the whole body.
pub async fn send(request: RequestBuilder) -> (u16, String) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

pub async fn read(request: RequestBuilder) -> Value {
    let (status, body) = send(request).await;
    assert_eq!(status, 200, "{body}");
    serde_json::from_str(&body).unwrap()
}

/// The text of each entry of these kinds.
pub fn texts(transcript: &Value, kinds: &[&str]) -> Vec<String> {
    let entries = transcript["entries"].as_array().into_iter().flatten();
    let chosen = entries.filter(|entry| kinds.iter().any(|kind| entry["kind"] == *kind));
    chosen.map(|entry| entry["text"].as_str().unwrap().to_owned()).collect()
}

pub async fn until(mut is_so: impl AsyncFnMut() -> bool) {
    for _ in 0..6_000 {
        if is_so().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    panic!("it never happened");
}
