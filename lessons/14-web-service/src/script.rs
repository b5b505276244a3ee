//! A stand-in for a model. It knows three messages, and writes slowly enough for you to watch.

use std::{fmt, time::Duration};

use agent_loop::{About, Backend, Message, ModelError, Reply, Request, async_trait};
use serde_json::json;

const PAUSE: Duration = Duration::from_millis(80);
const UNKNOWN: &str = "I am a **script**, and not a real model. I know only these:\n\n\
    - Where is order 18?\n- Please refund order 17.\n- I want a person.\n\nAny order's number will do.";

pub struct Script;

#[async_trait]
impl Backend for Script {
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        let reply = reply_to(request.messages);
        for word in reply.text.split_inclusive(' ') {
            tokio::time::sleep(PAUSE).await;
            request.show(word);
        }
        Ok(reply)
    }
}

fn reply_to(messages: &[Message]) -> Reply {
    let question = messages.iter().rfind(|message| matches!(message, Message::User(_)));
    let question = question.and_then(Message::text).unwrap_or_default().to_lowercase();
    let order = question.split(|it: char| !it.is_numeric()).find_map(|it| it.parse::<u32>().ok());
    let tell = |result: &str| match result.starts_with("Error") {
        true => Reply::text("I am sorry, but that did not work."),
        // Any further lines are for the model alone.
        false => Reply::text(result.split(['\n', '\\']).next().unwrap_or(result)),
    };
    match (messages, order) {
        ([.., Message::User(_)], _) if question.contains("person") => {
            Reply::call("ask_staff", json!({"question": "The customer wants a person."}))
        }
        ([.., Message::User(_)], Some(order)) => Reply::call("find_order", json!({"order": order})),
        ([.., Message::Tool(_, found)], Some(order))
            if question.contains("refund") && found.starts_with("Order") =>
        {
            let mut reply = Reply::call("refund", json!({"order": order}));
            reply.text = "I will ask.".into();
            reply
        }
        ([.., Message::Tool(_, result)], _) => tell(result),
        // It was stopped, so it writes the rest.
        ([earlier @ .., Message::Assistant(written, _), Message::Note(About::Cut, _)], _) => {
            Reply::text(reply_to(earlier).text.trim_start_matches(written))
        }
        // An action of an earlier turn has ended, and the note quotes its result.
        ([.., Message::Note(_, news)], _) => tell(news.split('"').nth(1).unwrap_or(UNKNOWN)),
        _ => Reply::text(UNKNOWN),
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("script")
    }
}
