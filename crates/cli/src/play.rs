//! `--play`: a person reads what the model would read, and replies for it.

use std::{
    fmt,
    io::{IsTerminal, stderr, stdin},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use agent_loop::{
    Backend, Message, ModelError, Reply, Request, ToolChoice, Verdict, Wrapper, async_trait,
};
use serde_json::{Deserializer, Map, Value};
use tokio::sync::Mutex;

use crate::{
    ask, note,
    print::{BOLD, to_stderr},
    trace::{self, SENT, row},
};

/// The messages and tools of each request so far. The lock lets one request at a time be shown.
static SHOWN: Mutex<Vec<(Vec<Message>, Vec<Value>)>> = Mutex::const_new(Vec::new());

pub(crate) fn has_terminal() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

pub(crate) struct Player;

#[async_trait]
impl Backend for Player {
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        let mut shown = SHOWN.lock().await;
        show(&request, &shown);
        shown.push((request.messages.to_vec(), request.tools.to_vec()));
        let ended = "the input ended before the model's next reply. \
            Under --play, give one line for each: NAME JSON for a call, or else the answer.";
        read_reply(&request).await.ok_or_else(|| ModelError::other(ended))
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a person")
    }
}

/// Stands around a script. Where that has no reply, it offers the model's part to the user.
pub(crate) struct Offer;

#[async_trait]
impl Wrapper for Offer {
    async fn reply(&self, request: Request<'_>, script: &dyn Backend) -> Result<Reply, ModelError> {
        // Once a person has replied, the rest of the script answers something else.
        static IS_PLAYED: AtomicBool = AtomicBool::new(false);
        static ASKING: Mutex<()> = Mutex::const_new(());
        if !IS_PLAYED.load(Relaxed) {
            let cause = match script.reply(request).await {
                Err(ModelError::Mismatch { tape, difference }) => {
                    format!("the {tape} does not fit this run: {difference}")
                }
                Err(ModelError::Offline { .. }) => "there is no script for this run".into(),
                other => return other,
            };
            let _one_at_a_time = ASKING.lock().await;
            if !IS_PLAYED.load(Relaxed) && !wants_to_play(&cause).await {
                return Err(ModelError::other(format!(
                    "{cause}.\nAdd --play to take the model's part yourself, --local for a small \
                     real model that needs no key, or --live."
                )));
            }
            IS_PLAYED.store(true, Relaxed);
        }
        Player.reply(request).await
    }
}

async fn wants_to_play(cause: &str) -> bool {
    if !has_terminal() {
        return false;
    }
    note!("No model was chosen, and {cause}. --local and --live choose a real model.");
    let typed = ask("Play the model yourself? Type yes or no.").await;
    typed.is_some_and(|typed| matches!(crate::verdict(&typed), Verdict::Approve))
}

/// Shows the request, less what an earlier one of its conversation has shown.
fn show(request: &Request<'_>, shown: &[(Vec<Message>, Vec<Value>)]) {
    let earlier = shown.iter().rposition(|(messages, _)| request.messages.starts_with(messages));
    let (old_messages, old_tools) =
        earlier.map_or((0, &[][..]), |at| (shown[at].0.len(), &shown[at].1));
    let again = earlier.map_or(String::new(), |at| format!(" all of request {}, and then", at + 1));
    let number = shown.len() + 1;
    to_stderr(&format!(
        "\n{BOLD}Request {number}.{BOLD:#} You are the model, and you read{again}:"
    ));

    if request.tools != old_tools {
        for (tool, number) in request.tools.iter().zip(1..) {
            let text = |field: &str| tool["function"][field].as_str().unwrap_or_default();
            let (name, description) = (text("name"), text("description"));
            row(SENT, &format!("tool #{number}"), &format!("{name}: {description}"));
            for (_, _, shown) in arguments(&tool["function"]) {
                row(SENT, "", &format!("- {shown}"));
            }
        }
    }
    trace::show(&request.messages[old_messages..]);
}

async fn read_reply(request: &Request<'_>) -> Option<Reply> {
    let how = if stdin().is_terminal() { "#1 picks the first" } else { "NAME JSON" };
    let question = match request.tool_choice {
        _ if request.tools.is_empty() => "Type your reply.".into(),
        ToolChoice::None => "You are told to call no tool. Type your answer.".into(),
        ToolChoice::Required => format!("You are told to call a tool ({how})."),
        ToolChoice::Tool(name) => format!("You are told to call {name} ({how})."),
        _ => format!("Call a tool ({how}), or type your answer."),
    };
    let line = ask(&question).await?;
    let mut tools = request.tools.iter().map(|tool| &tool["function"]).zip(1..);
    match tools.find(|(tool, at)| tool["name"] == line.trim() || format!("#{at}") == line.trim()) {
        Some((tool, _)) if stdin().is_terminal() => fill_in(tool).await,
        _ => Some(parse(&line, request.tools)),
    }
}

/// Each of a tool's arguments: its name, its schema, and both as a line to read.
fn arguments(tool: &Value) -> impl Iterator<Item = (&String, &Value, String)> {
    let parameters = &tool["parameters"];
    parameters["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
        let is_required =
            parameters["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name));
        let need = if is_required { "required" } else { "optional" };
        let mut rest = schema.clone();
        let description = rest.as_object_mut().and_then(|it| it.shift_remove("description"));
        let description = description.as_ref().and_then(Value::as_str).unwrap_or_default();
        (name, schema, format!("{name} ({need}): {description} {rest}"))
    })
}

/// Asks for each of the tool's arguments.
async fn fill_in(tool: &Value) -> Option<Reply> {
    let mut given = Map::new();
    for (name, schema, shown) in arguments(tool) {
        let typed = ask(&format!("{shown}\nType it, or press Enter to leave it out.")).await?;
        let json = typed.parse().ok().filter(|_| schema["type"] != "string");
        if !typed.is_empty() {
            given.insert(name.clone(), json.unwrap_or(typed.into()));
        }
    }
    Some(Reply::call(tool["name"].as_str()?, Value::from(given)))
}

/// One or more of `NAME JSON` are calls. Anything else is an answer, in which `\n` starts a line.
fn parse(line: &str, tools: &[Value]) -> Reply {
    let call_at = |text: &'_ str| {
        let start = text.find('{')?;
        let name = text[..start].trim();
        tools.iter().any(|tool| tool["function"]["name"] == name).then(|| (name.to_owned(), start))
    };
    let (mut reply, mut rest) = (Reply::default(), line.trim());
    while let Some((name, start)) = call_at(rest) {
        let json = &rest[start..];
        let mut values = Deserializer::from_str(json).into_iter::<Value>();
        let end = values.next().and_then(Result::ok).map(|_| values.byte_offset());
        // Broken JSON is passed on as it is, since a model can write that too.
        let end = end.filter(|&end| call_at(&json[end..]).is_some()).unwrap_or(json.len());
        (reply, rest) = (reply.and_call(&name, &json[..end]), &json[end..]);
    }
    reply.text = rest.replace("\\n", "\n");
    reply
}
