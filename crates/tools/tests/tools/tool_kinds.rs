//! Actions, results of any type, contexts, and schemas that come from elsewhere.

use std::time::Duration;

use agent_tools::{Context, Tool, ToolError, tool};
use serde_json::{Value, json};
use testkit::{expect_contains, proptest::prelude::*};

fn from_schema(schema: Value) -> Tool {
    Tool::from_schema("t", "T.", schema, async |arguments, _| Ok(arguments.to_string()))
}

fn decode_one(property: Value, value: &str) -> Option<Value> {
    let tool = from_schema(json!({"type": "object", "properties": {"a": property}}));
    tool.decode(&format!(r#"{{"a": {value}}}"#)).ok().map(|decoded| decoded["a"].clone())
}

#[test]
fn a_mend_never_picks_between_two_meanings() {
    let choices = |choices: &[&str]| json!({"type": "string", "enum": choices});
    let (integer, string) = (|| json!({"type": "integer"}), || json!({"type": "string"}));
    for (property, value, expected) in [
        (choices(&["http", "https"]), r#""HTTPS""#, Some(json!("https"))),
        (choices(&["https", "http"]), r#""Http""#, Some(json!("http"))),
        (choices(&["Mb", "MB"]), r#""mb""#, None),
        (choices(&["Mb", "MB"]), r#""MB""#, Some(json!("MB"))),
        (choices(&["1.1", "1.10"]), "1.10", None),
        (integer(), "99999999999999999999", None),
        (integer(), "-9223372036854775809", None),
        (integer(), "9007199254740993.0", None),
        (integer(), r#""1.00000000000000000001""#, None),
        (integer(), "18446744073709551615", Some(json!(u64::MAX))),
        (integer(), "1e3", Some(json!(1000))),
        (string(), "1.10", None),
        (string(), "99999999999999999999", None),
        (string(), "110", Some(json!("110"))),
    ] {
        assert_eq!(decode_one(property, value), expected, "{value}");
    }
}

#[test]
fn a_schema_from_elsewhere_may_be_nullable_nested_and_open() {
    let tool = from_schema(json!({
        "type": "object",
        "$defs": {
            "Address": {"type": "object", "properties": {"floor": {"type": "integer"}}},
            "Loop": {"$ref": "#/$defs/Loop"},
        },
        "properties": {
            "note": {"type": ["string", "null"]},
            "to": {"anyOf": [{"$ref": "#/$defs/Address"}, {"type": "null"}]},
            "counts": {"type": "object", "additionalProperties": {"type": "integer"}},
            "either": {"type": ["string", "integer"]},
            "level": {"type": "integer", "enum": [1, 2]},
            "odd": {"$ref": "#/$defs/Loop"},
        },
        "required": ["note"],
        "additionalProperties": false,
    }));
    let given = json!({
        "note": null, "to": {"floor": "3", "bell": "left"}, "counts": {"a": "1"},
        "either": "5", "level": null, "odd": 1,
    });
    let mended = json!({
        "note": null, "to": {"floor": 3, "bell": "left"}, "counts": {"a": 1},
        "either": "5", "odd": 1,
    });
    assert_eq!(tool.decode(&given.to_string()), Ok(mended));
    for (given, error) in [
        (json!({}), "\"note\" is missing"),
        (json!({"note": "", "to": 3}), "Allowed: object"),
        (json!({"note": "", "level": 3}), "Allowed: 1 | 2"),
        (json!({"note": "", "other": 3}), "no argument \"other\""),
    ] {
        expect_contains(
            "the error",
            error,
            &tool.decode(&given.to_string()).unwrap_err().to_string(),
        );
    }
}

const WORDS: &[&str] = &[
    "type",
    "object",
    "array",
    "string",
    "integer",
    "null",
    "properties",
    "items",
    "enum",
    "anyOf",
    "$ref",
    "#",
    "required",
    "default",
    "additionalProperties",
];

proptest! {
    #![proptest_config(testkit::seeded(500))]

    #[test]
    fn no_schema_or_arguments_panic_the_reader(schema in testkit::any_json(WORDS), value in testkit::any_json(WORDS)) {
        let decoded = from_schema(schema.clone()).into_action().decode(&value.to_string());
        prop_assert!(decoded.is_err() || decoded.unwrap().is_object());
        decode_one(schema, &value.to_string());
    }

    #[test]
    fn a_mended_number_is_the_number_that_was_written(whole in "-?[1-9][0-9]{0,22}", fraction in "(\\.[01]0?)?", is_quoted: bool) {
        let written = format!("{whole}{fraction}");
        let json = if is_quoted { format!("{written:?}") } else { written.clone() };
        if let Some(text) = decode_one(json!({"type": "string"}), &json) {
            prop_assert_eq!(text, json!(written));
        }
        if let Some(number) = decode_one(json!({"type": "integer"}), &json) {
            prop_assert_eq!((number.to_string(), fraction.contains('1')), (whole, false));
        }
    }

    #[test]
    fn a_mended_choice_does_not_depend_on_the_order_of_the_choices(choices in prop::collection::btree_set("[aA][sS]{0,2}", 1..5), written in "[aA][sS]{0,2}") {
        let decode = |choices: Vec<_>| decode_one(json!({"type": "string", "enum": choices}), &format!("{written:?}"));
        prop_assert_eq!(decode(choices.iter().collect()), decode(choices.iter().rev().collect()));
    }
}

#[derive(serde::Serialize)]
struct Order {
    id: u32,
    weight: f32,
}

struct Customer(u32);

/// Find an order.
#[tool]
async fn find(
    #[context] customer: &Customer,
    /// Its number.
    id: u32,
) -> Result<Order, String> {
    if id == customer.0 { Ok(Order { id, weight: 0.1 }) } else { Err("it is not yours".into()) }
}

/// List the orders.
#[tool]
fn list() -> Vec<Option<u8>> {
    vec![Some(1), None]
}

/// Weigh one.
#[tool]
fn weigh() -> f64 {
    2.0
}

#[tokio::test]
async fn a_tool_returns_any_serializable_value_and_the_model_never_sees_its_context() {
    let (tool, context) = (find(), Context::default().with(Customer(1)).with(Customer(7)));
    let run = async |id| tool.run_with(json!({"id": id}), context.clone()).await;
    assert_eq!(run(7).await.unwrap(), r#"{"id":7,"weight":0.1}"#);
    assert_eq!(run(1).await, Err(ToolError::Failed("it is not yours".into())));
    assert_eq!(list().call("").await.unwrap(), "[1,null]");
    assert_eq!(weigh().call("").await.unwrap(), "2");

    assert!(tool.decode(r#"{"id": 7, "customer": 7}"#).is_err());
    let error = tool.call(r#"{"id": 7}"#).await.unwrap_err().to_string();
    expect_contains("a missing context", "Customer` from the tool context", &error);
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
enum Pace {
    Slow,
}

fn describe(how: String, recursive: bool, _: Pace, _: Option<u8>) -> Result<String, &'static str> {
    if how.is_empty() { Err("say how") } else { Ok(format!("{how}, recursive: {recursive}")) }
}

/// `remove` cannot finish while a test holds this.
static HELD: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// Remove things.
#[tool(action, preview = describe)]
fn remove(
    /// How.
    #[default("crash".into())]
    r#type: String,
    /// Whether to go into folders.
    #[default(true)]
    recursive: bool,
    /// A default that cannot be shown.
    #[default(Pace::Slow)]
    _pace: Pace,
    /// A default that needs no showing.
    #[default(None)]
    _limit: Option<u8>,
) -> bool {
    assert_ne!(r#type, "crash");
    drop(HELD.blocking_lock());
    recursive
}

#[tokio::test]
async fn an_action_shows_its_defaults_and_checks_its_call_first() {
    let tool = remove();
    expect_contains("the error", "\"_pace\" is missing", &tool.decode("").unwrap_err().to_string());
    let arguments = tool.decode(r#"{"_pace": "slow"}"#).unwrap();
    assert_eq!(arguments, json!({"_pace": "Slow", "type": "crash", "recursive": true}));
    let preview = async |arguments| tool.preview(arguments, Context::default()).await;
    assert_eq!(preview(arguments).await, Ok(Some("crash, recursive: true".into())));
    assert_eq!(preview(json!({"type": ""})).await, Err(ToolError::Failed("say how".into())));
}

#[tokio::test]
async fn an_action_that_is_cut_short_has_an_unknown_outcome() {
    assert_eq!(
        remove().run_with(json!({}), agent_tools::Context::default().with_approval(true)).await,
        Err(ToolError::OutcomeUnknown)
    );
    let _held = HELD.lock().await;
    let hurried = remove().with_time_limit(Duration::from_millis(1));
    assert_eq!(
        hurried
            .run_with(json!({"type": "x"}), agent_tools::Context::default().with_approval(true))
            .await,
        Err(ToolError::OutcomeUnknown)
    );
}

#[cfg(feature = "langchain")]
#[tokio::test]
async fn a_langchain_tool_plugs_in() {
    struct Shout;

    #[async_trait::async_trait]
    impl langchain_rust::tools::Tool for Shout {
        fn name(&self) -> String {
            "shout".into()
        }
        fn description(&self) -> String {
            "Shout.".into()
        }
        async fn run(&self, input: Value) -> Result<String, Box<dyn std::error::Error>> {
            Ok(input.as_str().ok_or("no text")?.to_uppercase())
        }
    }
    let tool = Tool::from_langchain(std::sync::Arc::new(Shout));
    assert!(matches!(tool.call(r#"{"input": "hey"}"#).await, Err(ToolError::NotApproved(_))));
    let tool = tool.into_read_only();
    assert_eq!(tool.call(r#"{"input": "hey"}"#).await.unwrap(), "HEY");
}
