//! A stand-in for a model. It knows two messages, and writes slowly enough for you to watch.

use std::{fmt, time::Duration};

use agent_loop::{Backend, Message, ModelError, Reply, Request, async_trait};
use serde_json::json;

const PAUSE: Duration = Duration::from_millis(80);
const UNKNOWN: &str = "I am a script, and not a real model. I know only \
    \"Where is order 18?\" and \"Please refund order 17.\", with any order's number.";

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
    let question = question.and_then(Message::text).unwrap_or_default().trim().to_lowercase();
    let order_after = |start: &str| {
        let order: u32 = question.strip_prefix(start)?.trim_end_matches(['.', '?']).parse().ok()?;
        Some(json!({"order": order}))
    };
    let (looks_for, refunds) =
        (order_after("where is order "), order_after("please refund order "));
    match (messages.last(), looks_for, refunds) {
        (Some(Message::User(_)), Some(order), _) | (Some(Message::User(_)), _, Some(order)) => {
            Reply::call("find_order", order)
        }
        (Some(Message::Tool(_, result)), ..) if result.starts_with("Error") => {
            Reply::text("I am sorry, but that did not work.")
        }
        (Some(Message::Tool(_, result)), _, Some(order)) if result.starts_with("Order") => {
            let mut reply = Reply::call("refund", order);
            reply.text = "I will ask.".into();
            reply
        }
        (Some(Message::Tool(_, result)), ..) => Reply::text(result),
        _ => Reply::text(UNKNOWN),
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("script")
    }
}
