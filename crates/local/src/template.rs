//! From a conversation to tokens, through the model's own chat template.
//!
//! The template marks turns and calls with special tokens, such as `<|start_of_role|>`. Were a web
//! page able to write one, it could speak as the user. So each `<` of the conversation goes through
//! the template in disguise, and comes back only after the tokenizer has picked out the special
//! tokens.

use std::{fs, io, path::Path};

use agent_loop::{Message, ToolCall};
use minijinja::{Environment, context, syntax::SyntaxConfig, value::Serde};
use serde::Serialize;
use serde_json::{Map, Value, json, ser::Formatter};
use tokenizers::{Tokenizer, normalizers::Replace};

use crate::error::{Error, Result, cannot_load, failed};

/// A code point that Unicode keeps for a program's inner use.
const DISGUISE: &str = "\u{FDD0}";
const LONGEST_TOKEN_BYTES: usize = 128;

pub(crate) struct Template {
    jinja: Environment<'static>,
    tokenizer: Tokenizer,
    /// The token that ends a turn.
    pub end: u32,
    /// The tokens `<tool_call>` and `</tool_call>`.
    pub call_start: u32,
    pub call_end: u32,
}

impl Template {
    pub fn read(folder: &Path, end: u32) -> Result<Self> {
        let path = folder.join("chat_template.jinja");
        let jinja = jinja(&path).map_err(|cause| cannot_load(&path, cause))?;
        let path = folder.join("tokenizer.json");
        let tokenizer = tokenizer(&path).map_err(|cause| cannot_load(&path, cause))?;
        let id = |token| {
            tokenizer.token_to_id(token).ok_or_else(|| cannot_load(&path, format!("no {token}")))
        };
        let (call_start, call_end) = (id("<tool_call>")?, id("</tool_call>")?);
        Ok(Self { jinja, tokenizer, end, call_start, call_end })
    }

    /// The prompt, up to where the model's turn begins.
    pub fn prompt(
        &self,
        messages: &[Message],
        tools: &[Value],
        context_tokens: usize,
    ) -> Result<Vec<u32>> {
        let context = context! {
            messages => Serde(disguised(messages.iter().filter_map(to_json).collect())),
            tools => Serde(disguised(tools.into())),
            add_generation_prompt => true,
        };
        let text = self.jinja.get_template("chat").and_then(|chat| chat.render(context));
        let text = text.map_err(failed)?;
        // Megabytes would take long to split into tokens, only to be refused.
        match text.len() / LONGEST_TOKEN_BYTES {
            tokens if tokens > context_tokens => {
                Err(Error::TooLong { tokens, context: context_tokens })
            }
            _ => self.encode(&text),
        }
    }

    /// The start of a call, to `tool` or to any. A model that is handed this can only finish it.
    pub fn call_opening(&self, tool: Option<&str>) -> Result<Vec<u32>> {
        let rest = match tool {
            Some(name) => format!("{}, \"arguments\":", disguised(name.into())),
            None => "\"".into(),
        };
        self.encode(&format!("<tool_call>\n{{\"name\": {rest}"))
    }

    pub fn decode(&self, tokens: &[u32]) -> Result<String> {
        self.tokenizer.decode(tokens, false).map_err(failed)
    }

    fn encode(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(text, false).map_err(failed)?.get_ids().into())
    }
}

fn jinja(path: &Path) -> Result<Environment<'static>, Box<dyn std::error::Error>> {
    // The settings and the filter that Python's transformers gives a chat template.
    let mut jinja = Environment::new();
    jinja.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    jinja.add_filter("tojson", |value: minijinja::Value| python_json(&value));
    jinja.add_template_owned("chat", fs::read_to_string(path)?.replace("\r\n", "\n"))?;
    Ok(jinja)
}

fn tokenizer(path: &Path) -> tokenizers::Result<Tokenizer> {
    let mut tokenizer: Tokenizer = fs::read_to_string(path)?.parse()?;
    let special = tokenizer.get_added_tokens_decoder();
    let can_disguise = special.values().all(|it| it.content.starts_with('<') && !it.normalized);
    if !can_disguise || tokenizer.get_normalizer().is_some() {
        return Err("it is not Granite's tokenizer".into());
    }
    tokenizer.with_normalizer(Some(Replace::new(DISGUISE, "<")?))?;
    tokenizer.with_padding(None).with_truncation(None)?;
    Ok(tokenizer)
}

fn to_json(message: &Message) -> Option<Value> {
    let call = |call: &ToolCall| {
        let arguments: Map<_, _> = serde_json::from_str(&call.arguments).unwrap_or_default();
        json!({"function": {"name": call.name, "arguments": arguments}})
    };
    Some(match message {
        Message::System(text) => json!({"role": "system", "content": text}),
        Message::User(text) | Message::Note(_, text) => json!({"role": "user", "content": text}),
        Message::Tool(_, text) => json!({"role": "tool", "content": text}),
        Message::Assistant(text, calls) => {
            let calls: Value = calls.iter().map(call).collect();
            json!({"role": "assistant", "content": text, "tool_calls": calls})
        }
        _ => return None,
    })
}

fn disguised(value: Value) -> Value {
    let hide = |text: String| text.replace(DISGUISE, "\u{FFFD}").replace('<', DISGUISE);
    match value {
        Value::String(text) => hide(text).into(),
        Value::Array(items) => items.into_iter().map(disguised).collect(),
        Value::Object(fields) => fields.into_iter().map(|(k, v)| (hide(k), disguised(v))).collect(),
        other => other,
    }
}

/// JSON with a space after each `,` and `:`, as the model saw it in training.
fn python_json(value: &impl Serialize) -> String {
    let mut json = Vec::new();
    let written = value.serialize(&mut serde_json::Serializer::with_formatter(&mut json, Spaced));
    written.ok().and_then(|()| String::from_utf8(json).ok()).unwrap_or_default()
}

struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: io::Write + ?Sized>(
        &mut self,
        to: &mut W,
        first: bool,
    ) -> io::Result<()> {
        to.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: io::Write + ?Sized>(
        &mut self,
        to: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.begin_array_value(to, first)
    }

    fn begin_object_value<W: io::Write + ?Sized>(&mut self, to: &mut W) -> io::Result<()> {
        to.write_all(b": ")
    }
}
