//! A reply as it is being written: its text, and its calls between `<tool_call>` tokens.

use agent_loop::{Finish, Reply, ToolCall};
use serde_json::Value;

use crate::{error::Result, template::Template};

pub(crate) struct Draft<'a> {
    template: &'a Template,
    text: String,
    /// Tokens of text that end in the middle of a character.
    unfinished: Vec<u32>,
    /// The tokens of each call. The last is still being written while `is_in_call`.
    calls: Vec<Vec<u32>>,
    is_in_call: bool,
}

impl<'a> Draft<'a> {
    pub fn new(template: &'a Template) -> Self {
        let (text, unfinished, calls) = Default::default();
        Self { template, text, unfinished, calls, is_in_call: false }
    }

    /// Takes the next token, and returns the text that it adds. A call adds none.
    pub fn add(&mut self, token: u32) -> Result<&str> {
        let shown = self.text.len();
        if token == self.template.call_start {
            self.calls.push(Vec::new());
            self.is_in_call = true;
        } else if token == self.template.call_end {
            self.is_in_call = false;
        } else if let Some(call) = self.calls.last_mut().filter(|_| self.is_in_call) {
            call.push(token);
        } else {
            self.unfinished.push(token);
            let piece = self.template.decode(&self.unfinished)?;
            let only_parts_calls = !self.calls.is_empty() && self.text.is_empty() && piece == "\n";
            if !piece.ends_with(char::REPLACEMENT_CHARACTER) {
                self.text += if only_parts_calls { "" } else { &piece };
                self.unfinished.clear();
            }
        }
        Ok(&self.text[shown..])
    }

    pub fn finish(mut self, is_cut_off: bool) -> Result<Reply> {
        let mut reply = Reply::text(self.text);
        if is_cut_off {
            reply.finish = Finish::CutOff;
            self.calls.pop_if(|_| self.is_in_call);
        }
        let written = self.calls.iter().map(|call| self.template.decode(call));
        match written.collect::<Result<Vec<_>>>()?.iter().map(|call| parse(call)).collect() {
            Ok(calls) => reply.calls = calls,
            Err(why) => reply.finish = Finish::BadCall(why),
        }
        Ok(reply)
    }
}

fn parse(written: &str) -> Result<ToolCall, String> {
    let fault = |fault: &str| format!("`{:.300}` {fault}", written.trim());
    let call: Value = serde_json::from_str(written)
        .map_err(|cause| fault(&format!("is not valid JSON ({cause})")))?;
    let name = call["name"].as_str().ok_or_else(|| fault("has no \"name\""))?;
    Ok(match &call["arguments"] {
        Value::Null => ToolCall::new(name, "{}"),
        Value::String(json) => ToolCall::new(name, json),
        arguments => ToolCall::new(name, arguments.to_string()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_may_be_an_object_or_text_or_missing() {
        for (written, arguments) in [
            (r#"{"name": "f", "arguments": {"a": 1}}"#, r#"{"a":1}"#),
            (r#"{"name": "f", "arguments": "{\"a\": 1}"}"#, r#"{"a": 1}"#),
            (r#"{"name": "f"}"#, "{}"),
        ] {
            assert_eq!(parse(written), Ok(ToolCall::new("f", arguments)));
        }
    }

    #[test]
    fn a_broken_call_is_quoted_with_its_fault() {
        assert!(parse("\n{\"name\": \"f\"").unwrap_err().starts_with("`{\"name\": \"f\"` is not"));
        assert_eq!(parse("[1]").unwrap_err(), "`[1]` has no \"name\"");
    }
}
