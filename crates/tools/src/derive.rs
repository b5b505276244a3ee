//! Derives a schema in the plainest form, since providers refuse some of the others.
//!
//! Only a recursive type still needs `$ref`, and only an enum with data still needs `oneOf`.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::transform_subschemas};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[diagnostic::on_unimplemented(
    message = "a model cannot pass `{Self}` to a tool",
    note = "use a String, number or bool, or an enum or struct with `#[derive(Deserialize, JsonSchema)]`",
    note = "for a value of your own, such as a client, write `#[state] name: &Type`"
)]
pub trait Argument {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema> Argument for T {}

/// Exists for its bound, which gives the advice above as a compile error.
pub fn check_argument<T: Argument>() {}

pub(crate) fn flat<A: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    flatten(&mut schema);
    schema.remove("title");
    schema.remove("description");
    schema.ensure_object().entry("properties").or_insert(json!({}));
    schema.insert("additionalProperties".into(), false.into());
    schema.to_value()
}

fn flatten(schema: &mut Schema) {
    transform_subschemas(&mut flatten, schema);
    let Some(schema) = schema.as_object_mut() else { return };
    schema.shift_remove("format");

    // An `Option` is an argument that may be left out, so it needs no "or null".
    if let Some([only, null]) = schema.get("anyOf").and_then(Value::as_array).map(Vec::as_slice)
        && null["type"] == "null"
        && let Value::Object(only) = only.clone()
    {
        schema.shift_remove("anyOf");
        for (keyword, value) in only {
            schema.entry(keyword).or_insert(value);
        }
    }
    if let Some(Value::Array(types)) = schema.get("type") {
        schema["type"] = json!(types.iter().find(|name| *name != "null"));
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if schema.get("default").is_some_and(Value::is_null) {
        schema.shift_remove("default");
    }

    // An enum with documented variants has a separate schema for each variant.
    if let Some(choice) = schema.shift_remove("const") {
        schema.insert("enum".into(), json!([choice]));
    }
    if let Some(Value::Array(variants)) = schema.get("oneOf")
        && let Some(choices) =
            variants.iter().map(|variant| variant["enum"].as_array()).collect::<Option<Vec<_>>>()
    {
        let choices = choices.into_iter().flatten().cloned().collect();
        schema.shift_remove("oneOf");
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), choices);
    }
}
