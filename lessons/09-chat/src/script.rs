//! The demonstration: three chats, and a stand-in for the model that knows only what it is sent.

use agent_cli::{Flags, Step, note};
use agent_loop::{Backend, Message, Model, ModelError, Reply, Request, Wrapper, async_trait};
use serde_json::json;

const INTRODUCE: &str = "Hello. My shop is called Spoke Easy.";
const GRAVEL: &str = "How are gravel bikes selling?";
const TYRES: &str = "And tubeless tyres?";
const WAX: &str = "Is chain wax any good?";
const ASK_NAME: &str = "What is my shop called?";
const REMEMBER: &str = "Please remember that it is called Spoke Easy.";

const FIRST: &[&str] = &["--conversation", "first.json", "--memory", "memory.json"];
const SECOND: &[&str] = &["--conversation", "second.json", "--memory", "memory.json"];

pub const DEMONSTRATION: &[Step] = &[
    Step::new("Each turn sends more", FIRST).typing(&[INTRODUCE, GRAVEL, ASK_NAME]),
    Step::new("After a restart, old turns no longer fit", FIRST)
        .typing(&[TYRES, WAX, ASK_NAME, REMEMBER]),
    Step::new("A new conversation, with the same memory", SECOND).typing(&[ASK_NAME]),
];

/// The model that the flags choose, or else the script.
pub fn or_chosen_model(flags: &Flags) -> anyhow::Result<Model> {
    if !flags.is_built_in() {
        return flags.model(None);
    }
    note!("The model's replies are scripted, not real.");
    Ok(flags.model(None)?.wrap(Script))
}

struct Script;

#[async_trait]
impl Wrapper for Script {
    async fn reply(&self, request: Request<'_>, other: &dyn Backend) -> Result<Reply, ModelError> {
        // For any other message, the user is offered the model's part.
        let Some(reply) = scripted(request.messages) else { return other.reply(request).await };
        reply.text.split_inclusive(' ').for_each(|word| request.show(word));
        Ok(reply)
    }
}

fn scripted(messages: &[Message]) -> Option<Reply> {
    let told = messages.iter().filter(|it| matches!(it, Message::System(_) | Message::User(_)));
    let told: Vec<&str> = told.filter_map(Message::text).collect();
    let knows_name = told.iter().any(|text| text.contains("Spoke Easy"));
    let call = |tool, arguments| match messages.last() {
        Some(Message::Tool(_, result)) => Reply::text(result),
        _ => Reply::call(tool, arguments),
    };
    Some(match *told.last()? {
        INTRODUCE => Reply::text("Hello. What would you like to know?"),
        GRAVEL => call("search_notes", json!({"topic": "gravel bikes"})),
        TYRES => call("search_notes", json!({"topic": "tubeless tyres"})),
        WAX => call("search_notes", json!({"topic": "chain wax"})),
        ASK_NAME if knows_name => Reply::text("It is called Spoke Easy."),
        ASK_NAME => Reply::text("You have not told me."),
        REMEMBER => call("remember", json!({"topic": "shop name", "fact": "Spoke Easy"})),
        text if text.starts_with("Notes so far") => {
            Reply::text(if knows_name { "The user's shop is called Spoke Easy." } else { "None." })
        }
        _ => return None,
    })
}
