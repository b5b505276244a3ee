//! The checks. The model is a closure that notes what it is sent, and saves a fact when told to.

use std::{
    hash::{BuildHasher, RandomState},
    sync::{Arc, Mutex},
};

use agent_loop::{Agent, Message, Model, Reply, Run};
use serde_json::json;
use testkit::{expect_contains, expect_eq, expect_lacks};

use super::{INSTRUCTIONS, assistant, last_turns};

struct Talk {
    agent: Agent,
    run: Run,
    sent: Arc<Mutex<Vec<Message>>>,
}

impl Talk {
    fn new(turns: usize) -> Self {
        let sent = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&sent);
        let model = Model::from_fn(move |request| {
            *log.lock().unwrap() = request.messages.to_vec();
            let Some(Message::User(text)) = request.messages.last() else {
                return Ok(Reply::text("Done."));
            };
            Ok(text.split_once('=').map_or(Reply::text("I see."), |(topic, fact)| {
                Reply::call("remember", json!({"topic": topic, "fact": fact}))
            }))
        });
        let agent = assistant(model, turns);
        Self { run: agent.start(), agent, sent }
    }

    /// Takes a turn, and returns what its last step sent. `topic=fact` has the model save a fact.
    async fn say(&mut self, text: &str) -> Vec<Message> {
        self.agent.say(&mut self.run, text).await.unwrap();
        self.sent.lock().unwrap().clone()
    }

    async fn instructions_after(&mut self, text: &str) -> String {
        let sent = self.say(text).await;
        let (instructions, _) = split_instructions(&sent);
        assert!(!instructions.is_empty(), "The request does not start with the system prompt.");
        instructions
    }
}

/// The text of the system messages at the start, of which there may be several, and the rest.
fn split_instructions(mut messages: &[Message]) -> (String, &[Message]) {
    let mut instructions = String::new();
    while let [Message::System(text), rest @ ..] = messages {
        instructions += text;
        messages = rest;
    }
    (instructions, messages)
}

#[track_caller]
fn expect_messages(what: &str, expected: &[Message], actual: &[Message]) {
    let outline = |messages: &[Message]| {
        let names = messages.iter().map(|message| match message {
            Message::System(_) => "the system prompt".into(),
            Message::User(text) => format!("the user's {text:?}"),
            Message::Tool(..) => "a result".into(),
            _ => "a reply".into(),
        });
        let names: Vec<String> = names.collect();
        if names.is_empty() { "no messages".into() } else { names.join(", ") }
    };
    let (wanted, got) = (outline(expected), outline(actual));
    assert!(wanted == got, "{what}\n  expected: {wanted}\n  actual:   {got}");
    assert!(expected == actual, "{what} has the right messages, but one of them is changed.");
}

/// A word that no answer can know in advance.
fn fresh(word: &str) -> String {
    format!("{word}-{:04x}", RandomState::new().hash_one(word) as u16)
}

/// A question, so many steps that each make two calls, and an answer.
fn turn(question: &str, steps: usize) -> Vec<Message> {
    let mut messages = vec![Message::User(question.into())];
    for _ in 0..steps {
        let calls = Reply::call("look", "{}").and_call("look", "{}").calls;
        messages.push(Message::Assistant(String::new(), calls.clone()));
        messages.extend(calls.into_iter().map(|call| Message::Tool(call.id, fresh("result"))));
    }
    messages.push(Message::Assistant(fresh("answer"), vec![]));
    messages
}

#[test]
fn rule_1_last_turns_keeps_the_instructions_and_whole_turns() {
    let instructions = [Message::System(fresh("instructions"))];
    // People repeat themselves, and the last turn has no answer yet.
    let all = [turn("Hi", 0), turn("Go on", 1), turn("Go on", 2), turn("Why?", 0)];
    let all = [&all[..], &[vec![Message::User("Well?".into())]]].concat();
    let conversation = |turns: &[Vec<Message>]| [&instructions[..], &turns.concat()].concat();
    for length in 0..=all.len() {
        for turns in 1..=6 {
            expect_messages(
                &format!("last_turns(…, {turns}) of a conversation of {length} turns"),
                &conversation(&all[length.saturating_sub(turns)..length]),
                &last_turns(&conversation(&all[..length]), turns),
            );
        }
    }
}

#[tokio::test]
async fn rule_2_the_model_is_sent_the_view_and_the_run_keeps_everything() {
    for turns in [1, 3] {
        let (mut talk, mut sent) = (Talk::new(turns), Vec::new());
        for _ in 0..5 {
            sent = talk.say(&fresh("hello")).await;
        }
        expect_eq("messages kept after five turns", 11, talk.run.messages.len());
        expect_messages(
            &format!("what follows the instructions in the fifth request, when turns is {turns}"),
            &talk.run.messages[11 - 2 * turns..10],
            split_instructions(&sent).1,
        );
    }
}

#[tokio::test]
async fn rule_3_a_saved_fact_is_sent_after_its_turn_has_gone() {
    let (mut talk, topic, fact) = (Talk::new(1), fresh("topic"), fresh("fact"));
    let at_once = talk.instructions_after(&format!("{topic}={fact}")).await;
    let result = &talk.run.tool_calls[0].result;
    if let Err(error) = result {
        panic!("The call to remember failed: {error}");
    }
    talk.say("Hello.").await;
    let later = talk.instructions_after("Hello again.").await;
    for (when, sent) in [("in the next step", at_once), ("two turns later", later)] {
        for part in [INSTRUCTIONS, &topic, &fact] {
            expect_contains(&format!("the instructions {when}"), part, &sent);
        }
    }
}

#[tokio::test]
async fn rule_4_a_new_fact_replaces_only_the_one_on_its_topic() {
    let (mut talk, [old, other, new]) = (Talk::new(1), ["Leeds", "Rex", "York"].map(fresh));
    for (topic, fact) in [("town", &old), ("dog", &other), ("town", &new)] {
        talk.say(&format!("{topic}={fact}")).await;
    }
    let sent = talk.instructions_after("Hello.").await;
    expect_contains("the instructions", &new, &sent);
    expect_contains("the instructions", &other, &sent);
    expect_lacks("the instructions", &old, &sent);
}

#[tokio::test]
async fn rule_5_a_memory_belongs_to_one_assistant_and_all_its_conversations() {
    let (mut first, fact) = (Talk::new(2), fresh("fact"));
    first.say(&format!("secret={fact}")).await;
    let other = Talk::new(2).instructions_after("Hello.").await;
    expect_lacks("another assistant's instructions", &fact, &other);
    first.run = first.agent.start();
    let again = first.instructions_after("Hello.").await;
    expect_contains("the instructions in a new conversation", &fact, &again);
}

#[tokio::test]
async fn at_work() {
    let mut talk = Talk::new(1);
    talk.say("town=York").await;
    talk.say("My bike is green.").await;
    let sent = talk.say("Where do I live, and what colour is my bike?").await;

    println!("The user has had their town saved, and has said that their bike is green.");
    println!("With room for one turn, this is all that the model is sent in the next:\n");
    let sent = agent_cli::transcript(&sent);
    print!("{sent}");
    assert!(sent.contains("York") && !sent.contains("green"));
}
