//! The leaderboard's rules for whether a reply's calls are right.

use serde_json::{Map, Value};

use super::Case;

pub struct Call {
    pub name: String,
    /// Null if they could not be read.
    pub arguments: Value,
}

/// Each expected call must be made once, in any order, and no other.
pub fn is_right(case: &Case, mut calls: Vec<Call>) -> bool {
    for (name, accepted) in &case.expected {
        let function = case.functions.iter().find(|function| function.name == *name);
        let fits = |call: &Call| {
            call.name == *name
                && function
                    .is_some_and(|it| arguments_fit(&call.arguments, &it.parameters, accepted))
        };
        let Some(at) = calls.iter().position(fits) else { return false };
        calls.remove(at);
    }
    calls.is_empty()
}

fn arguments_fit(arguments: &Value, schema: &Value, accepted: &Map<String, Value>) -> bool {
    let Value::Object(given) = arguments else { return false };
    let mut required = items(&schema["required"]).iter().filter_map(Value::as_str);
    required.all(|name| given.contains_key(name))
        && fields_fit(given, accepted)
        && given.iter().all(|(name, value)| {
            let declared = schema["properties"].get(name);
            declared.is_some_and(|declared| type_fits(value, declared, items(&accepted[name])))
        })
}

/// `accepted` lists the values of each field. `""` among them means that it may be left out.
fn fields_fit(given: &Map<String, Value>, accepted: &Map<String, Value>) -> bool {
    given.keys().all(|name| accepted.contains_key(name))
        && accepted.iter().all(|(name, options)| match given.get(name) {
            Some(value) => items(options).iter().any(|option| is_same(value, option)),
            None => items(options).iter().any(|option| option == ""),
        })
}

fn is_same(given: &Value, accepted: &Value) -> bool {
    match (given, accepted) {
        (Value::String(given), Value::String(accepted)) => plain(given) == plain(accepted),
        (Value::Number(given), Value::Number(accepted)) => given.as_f64() == accepted.as_f64(),
        (Value::Object(given), Value::Object(accepted)) => fields_fit(given, accepted),
        (Value::Array(given), Value::Array(accepted)) => {
            given.len() == accepted.len() && given.iter().zip(accepted).all(|(a, b)| is_same(a, b))
        }
        // An empty list counts as left out.
        (Value::Array(given), _) => given.is_empty() && accepted == "",
        _ => given == accepted,
    }
}

/// So that "April 1, 2024" is the same as "april 1 2024".
fn plain(text: &str) -> String {
    text.replace([' ', ',', '.', '/', '-', '_', '*', '^'], "").replace('\'', "\"").to_lowercase()
}

/// As in Python, 5 and 5.0 have different types. An argument may be 5 where 5.0 is declared, but an
/// item of a list may not.
fn type_fits(value: &Value, declared: &Value, options: &[Value]) -> bool {
    let has_type = |value: &Value, declared: &Value, options: &[Value]| {
        let answer = options.iter().find(|option| *option != "");
        declared["type"] == type_of(value) || answer.map(type_of) == Some(type_of(value))
    };
    match (value, declared["type"].as_str()) {
        (Value::Number(_), Some("number")) => true,
        (Value::Array(given), Some("array")) => options.iter().any(|option| {
            !option.is_array()
                || given.iter().all(|item| has_type(item, &declared["items"], items(option)))
        }),
        _ => has_type(value, declared, options),
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
