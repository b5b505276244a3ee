//! The real program as a process, a client for it, and a scripted model on loopback.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
    time::Duration,
};

use reqwest::{Client, Method, RequestBuilder};
use rusqlite::Connection;
use serde_json::{Value, json};
use testkit::{Lesson, Reply, Server, chat};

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

    pub fn request(&self, method: Method, token: &str, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}/api/{path}", self.url)).bearer_auth(token)
    }

    pub fn get(&self, token: &str, path: &str) -> RequestBuilder {
        self.request(Method::GET, token, path)
    }

    pub fn post(&self, token: &str, path: &str, body: &Value) -> RequestBuilder {
        self.request(Method::POST, token, path).json(body)
    }

    /// Customer 1 begins a conversation.
    pub fn begin(&self, text: &str) -> RequestBuilder {
        self.post(&self.customers[0], "conversations", &json!({"text": text}))
    }

    /// The name of customer 1's first conversation.
    pub async fn name(&self) -> String {
        let list = read(self.get(&self.customers[0], "conversations")).await;
        list["items"][0]["name"].as_str().unwrap().into()
    }

    /// Its address.
    pub async fn chat(&self) -> String {
        format!("conversations/{}", self.name().await.replace('/', "%2F"))
    }

    pub async fn say(&self, text: &str) -> (u16, String) {
        send(self.post(&self.customers[0], &self.chat().await, &json!({"text": text}))).await
    }

    pub async fn resume(&self) -> (u16, String) {
        send(self.post(&self.customers[0], &(self.chat().await + "/resume"), &json!({}))).await
    }

    pub async fn transcript(&self) -> Value {
        read(self.get(&self.customers[0], &self.chat().await)).await
    }

    /// The transcript, once the model has answered.
    pub async fn answered(&self) -> Value {
        until(async || self.transcript().await["progress"] == "ended").await;
        self.transcript().await
    }

    /// The first page of the staff's queue.
    pub async fn cards(&self) -> Value {
        read(self.get(&self.staff, "actions")).await["items"].take()
    }

    pub fn decide(&self, card: &Value, choice: &str) -> RequestBuilder {
        self.post(&self.staff, "actions", &decision(card, choice))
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

pub fn decision(card: &Value, choice: &str) -> Value {
    let (name, id) = (&card["conversation"], &card["action"]["id"]);
    json!({"conversation": name, "id": id, "choice": choice, "note": "Worn.", "rupees": 400})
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
    let text =
        |entry: &Value| entry.get("html").unwrap_or(&entry["text"]).as_str().map(String::from);
    chosen.map(|entry| text(entry).unwrap().replace("<p>", "").replace("</p>", "")).collect()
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
