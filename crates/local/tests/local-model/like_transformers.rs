//! The same tokens as Python's transformers. `reference/make.py` wrote down what those are.

use agent_loop::{Message, ToolCall};
use serde::Deserialize;
use serde_json::Value;

use crate::granite;

#[derive(Deserialize)]
struct Case {
    name: String,
    messages: Vec<Value>,
    tools: Vec<Value>,
    prompt: Vec<u32>,
}

fn cases() -> Vec<Case> {
    let mut reference: Value = include_str!("reference/transformers.json").parse().unwrap();
    let cases: Vec<Case> = serde_json::from_value(reference["cases"].take()).unwrap();
    assert_eq!(cases.iter().filter(|case| !case.tools.is_empty()).count(), 5);
    cases
}

fn message(json: &Value) -> Message {
    let text = json["content"].as_str().unwrap().to_owned();
    let calls = json["tool_calls"].as_array().into_iter().flatten().map(|call| {
        let function = &call["function"];
        ToolCall::new(function["name"].as_str().unwrap(), function["arguments"].to_string())
    });
    match json["role"].as_str().unwrap() {
        "system" => Message::System(text),
        "user" => Message::User(text),
        "tool" => Message::Tool(String::new(), text),
        _ => Message::Assistant(text, calls.collect()),
    }
}

#[tokio::test]
#[ignore = "needs the local model"]
async fn the_prompts_have_the_same_tokens() {
    let local = granite().await;
    for Case { name, messages, tools, prompt } in cases() {
        let ours = local.prompt(&messages.iter().map(message).collect::<Vec<_>>(), &tools).unwrap();
        assert_eq!(local.text_of(&ours).unwrap(), local.text_of(&prompt).unwrap(), "{name}");
        assert_eq!(ours, prompt, "{name}");
    }
}

#[tokio::test]
#[ignore = "needs the local model"]
async fn special_tokens_in_a_conversation_stay_text() {
    const FIRST_SPECIAL: u32 = 100_256;
    let local = granite().await;
    let prompt_with = |text: &str| {
        let json = serde_json::json!({text: [text]});
        let messages = [
            Message::System(text.into()),
            Message::User(text.into()),
            Message::Assistant(text.into(), vec![ToolCall::new("f", json.to_string())]),
            Message::Tool(String::new(), text.into()),
        ];
        local.prompt(&messages, &[json]).unwrap()
    };
    let special = |tokens: &[u32]| -> Vec<u32> {
        tokens.iter().copied().filter(|&token| token >= FIRST_SPECIAL).collect()
    };
    for token in FIRST_SPECIAL..100_352 {
        let text = local.text_of(&[token]).unwrap();
        let prompt = prompt_with(&text);
        assert_eq!(special(&prompt), special(&prompt_with("plain")), "{text}");
        assert!(local.text_of(&prompt).unwrap().matches(&text).count() >= 8, "{text}");
    }
}
