//! The checks. They call `receive` as a client's requests would, and then look in the store.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use agent_loop::{Agent, Folder, Message, Model, ModelError, Reply, Run, Runs};
use testkit::expect_eq;

#[derive(Debug, PartialEq)]
pub enum Response {
    Answer(String),
    Conflict,
}

pub fn count_messages(run: &Run) -> usize {
    messages(run).len()
}

fn messages(run: &Run) -> Vec<String> {
    let said = run.messages.iter().filter(|message| matches!(message, Message::User(_)));
    said.filter_map(Message::text).map(String::from).collect()
}

/// Its model numbers its replies, so an answer shows how often the model has been asked.
struct Service {
    agent: Agent,
    runs: Runs,
    _folder: tempfile::TempDir,
}

impl Service {
    fn new() -> Self {
        let (folder, replies) = (tempfile::tempdir().unwrap(), Arc::new(AtomicUsize::new(1)));
        let model = Model::from_fn(move |_| {
            Ok(Reply::text(format!("Reply {}", replies.fetch_add(1, SeqCst))))
        });
        let runs = Runs::new(Folder::new(folder.path()));
        Self { agent: Agent::new(model, "Help.", []), runs, _folder: folder }
    }

    async fn expect(&self, position: usize, text: &str, expected: Response) {
        let response = super::receive(&self.agent, &self.runs, position, text).await;
        let response = response.map_err(|error| error.to_string());
        expect_eq(
            &format!("the response to {text:?} at position {position}"),
            Ok(expected),
            response,
        );
    }

    async fn expect_saved(&self, expected: &[&str]) {
        let run = self.runs.open(&self.agent, "conversation").await.unwrap();
        expect_eq("the customer's messages in the store", expected, messages(&run));
    }

    /// Another process saves `text`, and is then cut off from its model.
    async fn cut_short(&self, text: &str) {
        let agent = Agent::new(Model::from_fn(|_| Err(ModelError::other("cut off"))), "Help.", []);
        let mut run = self.runs.open(&agent, "conversation").await.unwrap();
        agent.say(&mut run, text).await.unwrap_err();
    }
}

fn reply(number: usize) -> Response {
    Response::Answer(format!("Reply {number}"))
}

#[tokio::test]
async fn rule_1_a_message_at_the_next_position_is_answered() {
    let service = Service::new();
    service.expect(1, "Hello.", reply(1)).await;
    service.expect(2, "Where is my helmet?", reply(2)).await;
    service.expect_saved(&["Hello.", "Where is my helmet?"]).await;
}

#[tokio::test]
async fn rule_2_the_latest_message_sent_again_gets_the_same_answer() {
    let service = Service::new();
    service.expect(1, "Hello.", reply(1)).await;
    service.expect(1, "Hello.", reply(1)).await;
    service.expect(2, "Thanks.", reply(2)).await;
    service.expect(2, "Thanks.", reply(2)).await;
    service.expect_saved(&["Hello.", "Thanks."]).await;
}

#[tokio::test]
async fn rule_3_the_same_words_at_the_next_position_are_a_new_message() {
    let service = Service::new();
    service.expect(1, "Yes.", reply(1)).await;
    service.expect(2, "Yes.", reply(2)).await;
    service.expect_saved(&["Yes.", "Yes."]).await;
}

#[tokio::test]
async fn rule_4_a_turn_that_was_cut_short_is_finished_and_not_started_again() {
    let service = Service::new();
    service.cut_short("Hello.").await;
    service.expect(1, "Hello.", reply(1)).await;
    service.expect_saved(&["Hello."]).await;
}

#[tokio::test]
async fn rule_5_any_other_position_or_other_words_are_a_conflict() {
    let service = Service::new();
    service.expect(2, "Hello.", Response::Conflict).await;
    service.expect(1, "Hello.", reply(1)).await;
    service.expect(2, "Thanks.", reply(2)).await;
    for (position, text) in [(0, "Hi."), (1, "Hello."), (1, "Thanks."), (2, "Hi."), (4, "Thanks.")]
    {
        service.expect(position, text, Response::Conflict).await;
    }
    service.expect_saved(&["Hello.", "Thanks."]).await;
}

#[tokio::test]
async fn rule_6_a_new_message_waits_until_the_one_before_has_its_answer() {
    let service = Service::new();
    service.cut_short("Hello.").await;
    service.expect(2, "Are you there?", Response::Conflict).await;
    service.expect_saved(&["Hello."]).await;
}
