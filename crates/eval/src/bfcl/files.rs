//! Reads the leaderboard's files, and turns its functions into tools.

use std::{collections::HashMap, path::Path};

use agent_tools::{Tool, read_text};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::Error;

const CATEGORIES: [&str; 4] = ["simple_python", "multiple", "parallel", NO_CALL];
/// In this category no tool fits the question, so there is no file of answers.
const NO_CALL: &str = "irrelevance";
const MAX_FILE_BYTES: u64 = 64 << 20;

/// A question, the functions on offer, and the calls that are right.
#[derive(Deserialize)]
pub struct Case {
    /// Its name on the leaderboard.
    pub id: String,
    /// One turn of one message.
    question: [[Question; 1]; 1],
    #[serde(rename = "function")]
    pub(super) functions: Vec<Function>,
    /// The right calls: each a function's name, and the values that each argument may have.
    #[serde(skip)]
    pub(super) expected: Vec<(String, Map<String, Value>)>,
}

#[derive(Deserialize)]
struct Question {
    content: String,
}

#[derive(Deserialize)]
pub(super) struct Function {
    pub name: String,
    description: String,
    pub parameters: Value,
}

#[derive(Deserialize)]
struct Answer {
    id: String,
    ground_truth: Vec<HashMap<String, Map<String, Value>>>,
}

impl Case {
    pub(super) fn question(&self) -> &str {
        &self.question[0][0].content
    }

    /// Tools that only return their arguments.
    pub(super) fn tools(&self) -> Vec<Tool> {
        let tool = |Function { name, description, parameters }: &Function| {
            let echo = |arguments: Value, _| async move { Ok(arguments.to_string()) };
            Tool::from_schema(name, description, parameters.clone(), echo)
        };
        self.functions.iter().map(tool).collect()
    }
}

/// Each category that `folder` has, with its cases, or with a `sample` of so many.
pub fn load(folder: &Path, sample: Option<u32>) -> Result<Vec<(&'static str, Vec<Case>)>, Error> {
    let mut categories = Vec::new();
    for category in CATEGORIES {
        let name = format!("BFCL_v4_{category}.json");
        if !folder.join(&name).exists() {
            continue;
        }
        let mut cases: Vec<Case> = read_lines(&folder.join(&name))?;
        if category != NO_CALL {
            add_answers(&mut cases, &folder.join("possible_answer").join(&name))?;
        }
        for function in cases.iter_mut().flat_map(|case| &mut case.functions) {
            function.name = without_dots(&function.name);
            use_json_types(&mut function.parameters);
        }
        if let Some(size) = sample {
            // A hash shuffles them the same way on every machine.
            cases.sort_by_cached_key(|case| Sha256::digest(&case.id));
            cases.truncate(size as usize);
        }
        categories.push((category, cases));
    }
    if categories.is_empty() {
        let problem = "it has no file such as BFCL_v4_multiple.json";
        return Err(Error::invalid(folder.display(), problem, "Give BFCL's `data` folder."));
    }
    Ok(categories)
}

fn add_answers(cases: &mut [Case], path: &Path) -> Result<(), Error> {
    let answers = read_lines::<Answer>(path)?.into_iter();
    let mut answers: HashMap<_, _> = answers.map(|it| (it.id, it.ground_truth)).collect();
    for case in cases {
        let calls = answers.remove(&case.id).ok_or_else(|| {
            Error::invalid(path.display(), format!("it has no answer for {:?}", case.id), "Add it.")
        })?;
        let calls = calls.into_iter().flatten();
        case.expected = calls.map(|(name, values)| (without_dots(&name), values)).collect();
    }
    Ok(())
}

fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, Error> {
    let text = read_text(path, MAX_FILE_BYTES)?;
    let records = serde_json::Deserializer::from_str(&text).into_iter();
    let invalid = |problem| Error::invalid(path.display(), problem, "Download it again.");
    let records: Vec<T> =
        records.collect::<Result<_, _>>().map_err(|error| invalid(error.to_string()))?;
    if records.is_empty() {
        return Err(invalid("it is empty".into()));
    }
    Ok(records)
}

/// Providers refuse a dot in a tool's name, so the leaderboard sends them an underscore too.
fn without_dots(name: &str) -> String {
    name.replace('.', "_")
}

/// The leaderboard's schemas have Python's names for some types.
fn use_json_types(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else { return };
    for (key, value) in schema {
        match (key.as_str(), value.as_str()) {
            ("type", Some("dict")) => *value = "object".into(),
            ("type", Some("float")) => *value = "number".into(),
            ("type", Some("tuple")) => *value = "array".into(),
            ("type", Some("any")) => *value = "string".into(),
            ("items", _) => use_json_types(value),
            ("properties", _) => {
                value.as_object_mut().into_iter().flat_map(Map::values_mut).for_each(use_json_types)
            }
            _ => {}
        }
    }
}
