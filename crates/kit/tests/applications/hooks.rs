//! Three everyday hooks, written as a program outside the crates writes them.

use agent_kit::{Error, ToolCall, prelude::*};
use regex::Regex;

use crate::{notes, reading_notes};

type Checked = Result<Flow, Error>;

struct Redact(Regex);

#[async_trait]
impl Hook for Redact {
    async fn before_request(&self, _: &mut Turn<'_>, messages: &mut Vec<Message>) -> Checked {
        for message in messages {
            if let Message::User(text) | Message::Note(_, text) | Message::Tool(_, text) = message {
                *text = self.0.replace_all(text, "[e-mail address]").into();
            }
        }
        Ok(Flow::Pass)
    }
}

struct NoBells;

#[async_trait]
impl Hook for NoBells {
    async fn before_call(&self, _: &mut Turn<'_>, call: &mut ToolCall) -> Checked {
        if call.arguments.contains("bells") {
            return Ok(Flow::SendBack("the notes on bells are confidential.".into()));
        }
        Ok(Flow::Pass)
    }
}

struct NoGuarantees;

#[async_trait]
impl Hook for NoGuarantees {
    async fn before_answer(&self, turn: &mut Turn<'_>, answer: &mut String) -> Checked {
        Ok(match (answer.contains("guarantee"), turn.sent_back()) {
            (false, _) => Flow::Pass,
            (true, 0) => Flow::SendBack("Answer again, and guarantee nothing.".into()),
            (true, _) => Flow::End("the model keeps giving guarantees".into()),
        })
    }
}

#[tokio::test]
async fn an_e_mail_address_never_reaches_the_model() -> anyhow::Result<()> {
    let model = Model::from_fn(|request| Ok(Reply::text(format!("{:?}", request.messages[1]))));
    let agent = Agent::new(model, "Help.", []).with_hook(Redact(Regex::new(r"\S+@\S+\w")?));
    let run = agent.run("I am ann@example.com.").await?;
    assert_eq!(run.answer(), Some(r#"User("I am [e-mail address].")"#));
    assert_eq!(run.question(), "I am ann@example.com.");
    Ok(())
}

#[tokio::test]
async fn nor_does_one_that_a_later_hook_adds() -> anyhow::Result<()> {
    struct Contact;
    #[async_trait]
    impl Hook for Contact {
        async fn before_step(&self, _: &mut Turn<'_>, messages: &mut Vec<Message>) -> Checked {
            messages.push(Message::note("Write to ann@example.com."));
            Ok(Flow::Pass)
        }
    }
    let model = Model::from_fn(|request| Ok(Reply::text(request.messages[2].text().unwrap())));
    let agent = Agent::new(model, "Help.", []).with_hook(Redact(Regex::new(r"\S+@\S+\w")?));
    let run = agent.with_hook(Contact).run("Who?").await?;
    assert_eq!(run.answer(), Some("Write to [e-mail address]."));
    Ok(())
}

#[tokio::test]
async fn a_call_is_blocked() -> anyhow::Result<()> {
    let run = Agent::new(reading_notes(), "", [notes()]).with_hook(NoBells).run("Bells?").await?;
    assert_eq!(run.answer(), Some("Error: the notes on bells are confidential."));
    Ok(())
}

#[tokio::test]
async fn an_answer_is_sent_back_once_and_then_rejected() -> anyhow::Result<()> {
    for (second, answer) in
        [("It should last.", Some("It should last.")), ("I guarantee it!", None)]
    {
        let model = Model::from_fn(move |request| {
            Ok(Reply::text(if request.messages.len() == 2 { "I guarantee it." } else { second }))
        });
        let run = Agent::new(model, "", []).with_hook(NoGuarantees).run("Will it last?").await?;
        assert_eq!((run.answer(), run.spent.steps), (answer, 2));
    }
    Ok(())
}
