//! Compares the [gist](crate::Protocol::gist) of a request with the one that a reply was made for.

use serde_json::{Map, Value};

pub(crate) type Gist = Map<String, Value>;

/// The first difference between `actual` and the request that the reply was made for.
pub(crate) fn difference(expected: &Gist, actual: &Value) -> Option<String> {
    expected.iter().find_map(|(field, expected)| {
        let actual = &actual[field];
        if field == "results" {
            missing_fact(list(expected), list(actual))
        } else {
            (expected != actual).then(|| format!("it expects the {field} {expected}, not {actual}"))
        }
    })
}

/// Each expected result is a list of texts, and the actual result must contain them all.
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
