//! The part of a request that its reply depends on, and how two of them differ.
//!
//! Hosts, model names, instructions and tool descriptions are left out, so that a learner can
//! change them without breaking a script.

use serde_json::{Map, Value, json};

pub(crate) type Gist = Map<String, Value>;

/// For a chat: the `question`, and the `results` that are new since the model last spoke.
/// For anything else: the request itself.
pub(crate) fn of(request: &Value) -> Gist {
    let Some(messages) = request["messages"].as_array() else {
        let mut fields = request.as_object().cloned().unwrap_or_default();
        fields.shift_remove("model");
        return fields;
    };
    let question = messages.iter().find(|message| message["role"] == "user");
    let last_turn = messages.iter().rposition(|message| message["role"] == "assistant");
    let new = last_turn.map_or(&[][..], |turn| &messages[turn + 1..]);
    let results = new.iter().map(|message| json!([message["content"]]));
    Gist::from_iter([
        ("question".into(), json!(question.map(|message| &message["content"]))),
        ("results".into(), results.collect()),
    ])
}

/// The first way in which `actual` is not what a reply was made for.
pub(crate) fn difference(expected: &Gist, actual: &Gist) -> Option<String> {
    expected.iter().find_map(|(field, expected)| {
        let actual = actual.get(field).unwrap_or(&Value::Null);
        if field == "results" {
            missing_fact(list(expected), list(actual))
        } else {
            (expected != actual).then(|| format!("it expects the {field} {expected}, not {actual}"))
        }
    })
}

/// Each expected result is a list of facts, and the actual result must hold them all.
fn missing_fact(expected: &[Value], actual: &[Value]) -> Option<String> {
    if expected.len() != actual.len() {
        let (expected, actual) = (expected.len(), actual.len());
        return Some(format!("it expects {expected} tool results here, not {actual}"));
    }
    expected.iter().zip(actual).find_map(|(facts, result)| {
        let text = result[0].as_str().unwrap_or_default();
        let holds = |fact: &Value| fact.as_str().is_some_and(|fact| text.contains(fact));
        let fact = list(facts).iter().find(|fact| !holds(fact))?;
        Some(format!("its reply rests on {fact}, but the tool said {}", result[0]))
    })
}

/// A lone value counts as a list of one, so a script can leave the brackets out.
fn list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        lone => std::slice::from_ref(lone),
    }
}
