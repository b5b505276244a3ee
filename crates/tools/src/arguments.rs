//! Reads the arguments that a model wrote.
//!
//! A slip with one meaning is mended: `"5"` for `5`, `"Hotels"` for `"hotel"`, `null` for "left
//! out". Anything else is an error that tells the model what is allowed.

use serde_json::{Map, Value};

use crate::cut;

/// How much of a model's mistake is quoted back to it.
const QUOTED_BYTES: usize = 200;

pub(crate) fn decode(text: &str, schema: &Value) -> Result<Value, String> {
    let given = match serde_json::from_str(text) {
        _ if text.trim().is_empty() => Map::new(),
        Ok(Value::Null) => Map::new(),
        Ok(Value::Object(given)) => given,
        Ok(_) => return Err(format!("the arguments must be a JSON object. {}", usage(schema))),
        Err(error) => {
            return Err(format!("the arguments are not valid JSON ({error}). {}", usage(schema)));
        }
    };
    mend_object(given, schema)
}

fn mend_object(given: Map<String, Value>, schema: &Value) -> Result<Value, String> {
    let mut mended = Map::new();
    for (name, value) in given {
        let Some(property) = schema["properties"].get(&name) else {
            let name = cut(&name, QUOTED_BYTES);
            return Err(format!("there is no argument {name:?}. {}", usage(schema)));
        };
        if !value.is_null() {
            let value = mend(&name, value, property)?;
            mended.insert(name, value);
        }
    }
    match strings(&schema["required"]).find(|name| !mended.contains_key(*name)) {
        Some(name) => Err(format!("the argument {name:?} is missing. {}", usage(schema))),
        None => Ok(mended.into()),
    }
}

fn mend(name: &str, value: Value, schema: &Value) -> Result<Value, String> {
    // The value without its quotes, if it has any.
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    let mended = match (schema["type"].as_str(), value) {
        (Some("string"), _) if schema["enum"].is_array() => {
            choose(&text, strings(&schema["enum"])).map(Value::from)
        }
        (Some("string"), string @ Value::String(_)) => Some(string),
        (Some("string"), Value::Number(_)) => Some(text.as_str().into()),
        (Some("integer"), _) => integer(&text),
        (Some("number"), _) => text.parse().ok().map(Value::Number),
        (Some("boolean"), _) => text.to_lowercase().parse().ok().map(Value::Bool),
        (Some("array"), Value::Array(items)) => {
            return items.into_iter().map(|item| mend(name, item, &schema["items"])).collect();
        }
        (Some("object"), Value::Object(fields)) if schema["properties"].is_object() => {
            return mend_object(fields, schema);
        }
        (Some("string" | "array"), _) => None,
        (_, other) => Some(other),
    };
    let is_in_range = |value: &Value| {
        let beyond = |bound: &str, compare: fn(&f64, &f64) -> bool| {
            value.as_f64().zip(schema[bound].as_f64()).is_some_and(|(a, b)| compare(&a, &b))
        };
        !beyond("minimum", f64::lt) && !beyond("maximum", f64::gt)
    };
    mended.filter(is_in_range).ok_or_else(|| {
        format!("{name:?} cannot be {:?}. Allowed: {}.", cut(&text, QUOTED_BYTES), allowed(schema))
    })
}

fn integer(text: &str) -> Option<Value> {
    let exact = text.parse::<i64>().map(Value::from).or(text.parse::<u64>().map(Value::from));
    let whole = text.parse().ok().filter(|number: &f64| number.fract() == 0.0);
    exact.ok().or(whole.map(|number| (number as i64).into()))
}

/// The choice that `text` means, whatever its letter case, and also in the plural.
pub(crate) fn choose<'a>(text: &str, choices: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let choices: Vec<_> = choices.collect();
    let singular = |word: &str| word.strip_suffix(['s', 'S']).unwrap_or(word).to_lowercase();
    let exact = choices.iter().find(|choice| **choice == text);
    exact.or_else(|| choices.iter().find(|choice| singular(choice) == singular(text))).copied()
}

fn usage(schema: &Value) -> String {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let each = properties.map(|(name, property)| format!("{name} ({})", allowed(property)));
    match each.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "This tool takes no arguments.".into(),
        list => format!("The arguments are: {list}."),
    }
}

fn allowed(schema: &Value) -> String {
    if schema["enum"].is_array() {
        return strings(&schema["enum"]).collect::<Vec<_>>().join(" | ");
    }
    let mut allowed = schema["type"].as_str().unwrap_or("any JSON").to_owned();
    for (bound, word) in [("minimum", "from"), ("maximum", "up to")] {
        if let Some(bound) = schema.get(bound) {
            allowed += &format!(" {word} {bound}");
        }
    }
    allowed
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}
