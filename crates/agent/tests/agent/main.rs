//! The crate's tests, as one program, because each takes a while to link.

mod actions;
mod approval;
mod conversations;
mod delegation;
mod fallback;
mod formats;
mod history;
mod hooks;
mod images;
mod limits;
mod quirks;
mod replies;
mod spans;
mod stored;
mod streaming;
mod terms;
mod the_loop;
mod trimming;
mod typed;
mod watching;
mod wire_native;
mod wire_replies;
#[cfg(feature = "langchain")]
mod with_langchain;

use std::sync::{Arc, Mutex};

use agent_loop::{Agent, Api, Error, Event, Message, Model, Reply, Run};
use agent_tools::tool;

/// A model that gives these replies in turn, and then the last one again and again.
fn script(replies: impl IntoIterator<Item = Reply>) -> Model {
    let replies = Mutex::new(Vec::from_iter(replies));
    Model::from_fn(move |_| {
        let mut replies = replies.lock().unwrap();
        Ok(if replies.len() > 1 { replies.remove(0) } else { replies[0].clone() })
    })
}

/// A model that meets each question with `calls`, and then answers with the last result or note.
fn calling(calls: Reply) -> Model {
    Model::from_fn(move |request| match request.messages.last() {
        Some(Message::Tool(_, result) | Message::Note(_, result)) => Ok(Reply::text(result)),
        _ => Ok(calls.clone()),
    })
}

const APIS: [Api; 3] = [Api::Chat, Api::Responses, Api::Messages];

fn model_at(server: &testkit::Server, api: Api) -> Model {
    Model::at(&agent_tools::http::Http::live(), server.url(), "m").with_api(api)
}

fn refusal(status: u16, message: &str) -> testkit::Reply {
    testkit::Reply::status(status, serde_json::json!({"error": {"message": message}}))
}

/// Look.
#[tool]
fn look() -> &'static str {
    "A bell."
}

/// The run as another process would read it.
fn reload(run: &Run) -> Run {
    serde_json::from_str(&serde_json::to_string(run).unwrap()).unwrap()
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn add(&self, line: impl ToString) {
        self.0.lock().unwrap().push(line.to_string());
    }

    fn lines(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    /// All the streamed text.
    fn text(&self) -> String {
        self.lines().iter().filter_map(|line| line.strip_prefix("text ")).collect()
    }
}

/// Pay.
#[tool(action)]
fn pay(
    #[state] paid: &Log,
    /// How much.
    amount: u32,
) -> String {
    paid.add(amount);
    format!("Paid {amount}.")
}

fn payment(amount: u32) -> Reply {
    Reply::call("pay", format!(r#"{{"amount": {amount}}}"#))
}

fn watched(agent: Agent) -> (Agent, Log) {
    fn describe(event: &Event<'_>) -> Option<String> {
        Some(match event {
            Event::Text(text) => format!("text {text}"),
            Event::Calling(call) => format!("calling {}", call.name),
            Event::Called(called) => format!("called {}", called.call.name),
            Event::Notice(notice) => format!("notice {notice}"),
            Event::Within { call, event } => format!("{} > {}", call.name, describe(event)?),
            _ => return None,
        })
    }
    let log = Log::default();
    let kept = log.clone();
    (
        agent.with_observer(move |event| describe(&event).into_iter().for_each(|it| kept.add(it))),
        log,
    )
}

#[track_caller]
fn expect_error<T: std::fmt::Debug>(outcome: Result<T, impl Into<Error>>, part: &str) {
    let error = outcome.map_err(Into::into).unwrap_err();
    testkit::expect_contains("the error", part, &error.to_string());
}
