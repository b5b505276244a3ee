//! A tool's JSON Schema, and what it says of each argument.

use serde_json::Value;

/// Stops a `$ref` that leads back to itself from being followed for ever.
const MAX_HOPS: usize = 16;

#[derive(Clone)]
pub(crate) struct Schema {
    pub json: Value,
    /// Whether the schema was derived from a struct. If so, unknown fields are refused, and `null`
    /// means "left out". Any other schema follows JSON Schema's rules: unknown fields are allowed,
    /// and `null` may be a value.
    pub is_derived: bool,
}

/// What one value must be.
pub(crate) struct Shape<'a> {
    /// Its type. `None` for any, or for a choice of several, which is left for the tool to judge.
    pub kind: Option<&'a str>,
    pub is_nullable: bool,
    pub rules: &'a Value,
}

impl Schema {
    /// Looks through references and "or null".
    pub fn shape<'a>(&'a self, mut rules: &'a Value) -> Shape<'a> {
        let mut is_nullable = false;
        for _ in 0..MAX_HOPS {
            is_nullable |= rules["nullable"] == true;
            let options = ["anyOf", "oneOf", "allOf"].iter().flat_map(|word| list(&rules[word]));
            let (nulls, others): (Vec<_>, Vec<_>) = options.partition(|one| one["type"] == "null");
            is_nullable |= !nulls.is_empty();
            let path = rules["$ref"].as_str().and_then(|path| path.strip_prefix('#'));
            match (path.and_then(|path| self.json.pointer(path)), &others[..]) {
                (Some(target), _) => rules = target,
                (None, [only]) if rules["type"].is_null() => rules = only,
                _ => break,
            }
        }
        let types = list(&rules["type"]).iter().filter_map(Value::as_str);
        let (nulls, others): (Vec<_>, Vec<_>) = types.partition(|name| *name == "null");
        let kind = if let [only] = others[..] { Some(only) } else { None };
        let is_anything = others.is_empty() && rules["enum"].is_null();
        Shape { kind, is_nullable: is_nullable || is_anything || !nulls.is_empty(), rules }
    }

    /// The shape of an object's field, or `None` if it can have no field of that name.
    pub fn field<'a>(&'a self, object: &Shape<'a>, name: &str) -> Option<Shape<'a>> {
        let rules = object.rules;
        if let Some(property) = rules["properties"].get(name) {
            let shape = self.shape(property);
            return Some(Shape { is_nullable: shape.is_nullable && !self.is_derived, ..shape });
        }
        let is_a_struct = self.is_derived && rules["properties"].is_object();
        match &rules["additionalProperties"] {
            _ if rules["patternProperties"].is_object() => Some(self.shape(&Value::Null)),
            Value::Bool(false) => None,
            Value::Null if is_a_struct => None,
            other => Some(Shape { is_nullable: true, ..self.shape(other) }),
        }
    }
}

impl<'a> Shape<'a> {
    pub fn properties(&self) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
        self.rules["properties"].as_object().into_iter().flatten()
    }
}

/// A lone value counts as a list of one.
fn list(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        lone => std::slice::from_ref(lone),
    }
}
