//! Stands in for the model in the demonstration. Like a model, it knows only what it is sent.

use agent_loop::{Message, Model, Reply, Request};
use serde_json::json;

pub const INTRODUCE: &str = "Hello. My shop is called Spoke Easy.";
pub const GRAVEL: &str = "How are gravel bikes selling?";
pub const TYRES: &str = "And tubeless tyres?";
pub const WAX: &str = "Is chain wax any good?";
pub const ASK_NAME: &str = "What is my shop called?";
pub const REMEMBER: &str = "Please remember that it is called Spoke Easy.";

pub fn model() -> Model {
    Model::from_fn(|request| {
        let reply = reply(&request);
        reply.text.split_inclusive(' ').for_each(|word| request.show(word));
        Ok(reply)
    })
}

fn reply(request: &Request<'_>) -> Reply {
    let search = |topic| Reply::call("search_notes", json!({"topic": topic}));
    let was_sent_the_name = request.messages.iter().any(|message| {
        matches!(message, Message::System(text) | Message::User(text) if text.contains("Spoke Easy"))
    });
    match request.messages.last() {
        Some(Message::Tool(_, result)) => Reply::text(result),
        Some(Message::User(text)) => match text.as_str() {
            INTRODUCE => Reply::text("Hello. What would you like to know?"),
            GRAVEL => search("gravel bikes"),
            TYRES => search("tubeless tyres"),
            WAX => search("chain wax"),
            ASK_NAME if was_sent_the_name => Reply::text("It is called Spoke Easy."),
            ASK_NAME => Reply::text("You have not told me."),
            REMEMBER => {
                Reply::call("remember", json!({"topic": "shop name", "fact": "Spoke Easy"}))
            }
            summary if summary.starts_with("Notes so far") && was_sent_the_name => {
                Reply::text("The user's shop is called Spoke Easy.")
            }
            _ => Reply::default(),
        },
        _ => Reply::default(),
    }
}
