//! Reads the arguments that a model wrote.
//!
//! A mistake that can mean only one thing is corrected: `"5"` for `5`, `"Hotels"` for `"hotel"`,
//! `null` for "left out". Anything else is an error that tells the model what is allowed.

use serde_json::{Map, Value};

use crate::{
    cut,
    schema::{Schema, Shape},
};

/// How much of a model's mistake is quoted back to it.
const QUOTED_BYTES: usize = 200;
/// A larger number that is written with a point may have lost digits in parsing.
const EXACT_FLOATS: u64 = 1 << 32;

pub(crate) struct Reader<'a> {
    pub schema: &'a Schema,
    /// Whether an argument that is left out is given its default, for an approver to see.
    pub fills_defaults: bool,
}

impl Reader<'_> {
    pub fn read(&self, text: &str) -> Result<Value, String> {
        let shape = self.schema.shape(&self.schema.json);
        let problem = match serde_json::from_str(text) {
            _ if text.trim().is_empty() => return self.mend_object(Map::new(), &shape),
            Ok(Value::Null) => return self.mend_object(Map::new(), &shape),
            Ok(Value::Object(given)) => return self.mend_object(given, &shape),
            Ok(_) => "the arguments must be a JSON object".into(),
            Err(error) => format!("the arguments are not valid JSON ({error})"),
        };
        Err(format!("{problem}. {}", self.usage(&shape)))
    }

    fn mend_object(&self, given: Map<String, Value>, shape: &Shape) -> Result<Value, String> {
        let mut mended = Map::new();
        for (name, value) in given {
            let Some(field) = self.schema.field(shape, &name) else {
                let name = cut(&name, QUOTED_BYTES);
                return Err(format!("there is no argument {name:?}. {}", self.usage(shape)));
            };
            if !value.is_null() || field.is_nullable {
                let value = self.mend(&name, value, &field)?;
                mended.insert(name, value);
            }
        }
        for (name, property) in shape.properties() {
            if self.fills_defaults && !property["default"].is_null() {
                mended.entry(name).or_insert_with(|| property["default"].clone());
            }
        }
        match strings(&shape.rules["required"]).find(|name| !mended.contains_key(*name)) {
            Some(name) => Err(format!("the argument {name:?} is missing. {}", self.usage(shape))),
            None => Ok(mended.into()),
        }
    }

    fn mend(&self, name: &str, value: Value, shape: &Shape) -> Result<Value, String> {
        let rules = shape.rules;
        // The value without its quotes, if it has any.
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        let choices = rules["enum"].as_array();
        let mended = match (shape.kind, value) {
            (_, Value::Null) if shape.is_nullable => return Ok(Value::Null),
            (_, value) if choices.is_some_and(|choices| choices.contains(&value)) => Some(value),
            // Parsing has already turned `1.10` into `1.1`.
            (Some("string"), Value::Number(number)) if number.is_f64() => None,
            (Some("string"), _) if choices.is_some() => {
                choose(&text, strings(&rules["enum"])).map(Value::from)
            }
            (Some("string"), string @ Value::String(_)) => Some(string),
            (Some("string"), Value::Number(_)) => Some(text.as_str().into()),
            (Some("integer"), _) => integer(&text),
            (Some("number"), _) => text.parse().ok().map(Value::Number),
            (Some("boolean"), _) => text.to_lowercase().parse().ok().map(Value::Bool),
            (Some("array"), Value::Array(items)) => {
                let mut item = self.schema.shape(&rules["items"]);
                // A derived schema does not say whether its items are `Option`s. Serde will know.
                item.is_nullable |= self.schema.is_derived;
                return items.into_iter().map(|value| self.mend(name, value, &item)).collect();
            }
            (Some("object"), Value::Object(fields)) => return self.mend_object(fields, shape),
            (Some(_), _) => None,
            (None, other) => Some(other),
        };
        let is_allowed = |value: &Value| {
            let beyond = |bound: &str, compare: fn(&f64, &f64) -> bool| {
                value.as_f64().zip(rules[bound].as_f64()).is_some_and(|(a, b)| compare(&a, &b))
            };
            let is_listed = choices.is_none_or(|choices| choices.contains(value));
            is_listed && !beyond("minimum", f64::lt) && !beyond("maximum", f64::gt)
        };
        mended.filter(is_allowed).ok_or_else(|| {
            let quotes = shape.kind == Some("string") && choices.is_none();
            let (text, hint) = (cut(&text, QUOTED_BYTES), if quotes { ", in quotes" } else { "" });
            format!("{name:?} cannot be {text:?}. Allowed: {}{hint}.", allowed(shape))
        })
    }

    fn usage(&self, shape: &Shape) -> String {
        let each = shape
            .properties()
            .map(|(name, property)| format!("{name} ({})", allowed(&self.schema.shape(property))));
        match each.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => "This tool takes no arguments.".into(),
            list => format!("The arguments are: {list}."),
        }
    }
}

/// The whole number that `text` is exactly: `5` or `5.0`.
fn integer(text: &str) -> Option<Value> {
    let Some((whole, fraction)) = text.split_once('.') else {
        return text.parse::<i64>().map(Value::from).or(text.parse::<u64>().map(Value::from)).ok();
    };
    let whole = whole.parse().ok().filter(|whole: &i64| whole.unsigned_abs() < EXACT_FLOATS)?;
    fraction.bytes().all(|digit| digit == b'0').then(|| whole.into())
}

/// The one choice that `text` means: as it stands, else in another letter case, else in the plural.
pub(crate) fn choose<'a>(text: &str, choices: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let choices: Vec<_> = choices.collect();
    let singular = |word: &str| word.strip_suffix(['s', 'S']).unwrap_or(word).to_lowercase();
    let readings: [fn(&str) -> String; 3] = [str::to_owned, str::to_lowercase, singular];
    let fits = readings.iter().map(|read| -> Vec<_> {
        choices.iter().filter(|choice| read(choice) == read(text)).collect()
    });
    match fits.into_iter().find(|fits| !fits.is_empty())?[..] {
        [only] => Some(only),
        _ => None,
    }
}

fn allowed(shape: &Shape) -> String {
    if let Some(choices) = shape.rules["enum"].as_array() {
        let word = |choice: &Value| choice.as_str().map_or(choice.to_string(), str::to_owned);
        return choices.iter().map(word).collect::<Vec<_>>().join(" | ");
    }
    let mut allowed = shape.kind.unwrap_or("any JSON").to_owned();
    for (bound, word) in [("minimum", "from"), ("maximum", "up to")] {
        if let Some(bound) = shape.rules.get(bound) {
            allowed += &format!(" {word} {bound}");
        }
    }
    allowed
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}
