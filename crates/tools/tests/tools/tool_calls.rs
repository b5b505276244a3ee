//! What a tool makes of a model's arguments, and of its own failures.

use std::time::Duration;

use agent_tools::{
    Catalog, Notes, Tool, ToolError, cut, nearest, search_notes, search_travel, tool,
};
use serde_json::{Value, json};
use testkit::{expect_contains, proptest::prelude::*};

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Size {
    /// A documented variant, which schemars describes apart.
    Small,
    Large,
}

/// Show what arrived.
#[tool]
fn echo(
    /// A name that the macro also uses.
    arguments: Option<String>,
    /// A keyword.
    r#type: Option<Size>,
    /// A count.
    #[default(1)]
    count: u8,
    /// A flag.
    flag: Option<bool>,
    /// Some numbers.
    ratios: Option<Vec<f64>>,
) -> String {
    format!("{arguments:?} {type:?} {count} {flag:?} {ratios:?}")
}

async fn read(tool: &Tool, arguments: &str) -> String {
    tool.call(arguments).await.unwrap_or_else(|error| format!("Error: {error}"))
}

#[test]
fn a_schema_is_flat() {
    let schema = json!({
        "type": "object",
        "properties": {
            "arguments": {"type": "string", "description": "A name that the macro also uses."},
            "type": {"type": "string", "enum": ["large", "small"], "description": "A keyword."},
            "count": {"type": "integer", "minimum": 0, "maximum": 255, "default": 1, "description": "A count."},
            "flag": {"type": "boolean", "description": "A flag."},
            "ratios": {"type": "array", "items": {"type": "number"}, "description": "Some numbers."},
        },
        "additionalProperties": false,
    });
    assert_eq!(echo().parameters(), &schema);
}

#[tokio::test]
async fn slips_are_mended_and_mistakes_are_explained() {
    for (arguments, expected) in [
        ("", "None None 1 None None"),
        ("null", "None None 1 None None"),
        (r#"{"count": null, "type": null}"#, "None None 1 None None"),
        (
            r#"{"count": " 5 ", "flag": "True", "ratios": ["0.5", 2]}"#,
            "5 Some(true) Some([0.5, 2.0])",
        ),
        (r#"{"count": 5.0, "arguments": 12, "type": " SMALLS"}"#, "Some(\"12\") Some(Small) 5"),
        (
            r#"{"count": 5.5}"#,
            "Error: \"count\" cannot be \"5.5\". Allowed: integer from 0 up to 255.",
        ),
        (r#"{"count": 256}"#, "Error: \"count\" cannot be"),
        (r#"{"ratios": ["NaN"]}"#, "Error: \"ratios\" cannot be \"NaN\". Allowed: number."),
        (r#"{"type": "medium"}"#, "Allowed: large | small."),
        (
            r#"{"colour": "red"}"#,
            "no argument \"colour\". The arguments are: arguments (string), type",
        ),
        (r#"{"count": 5"#, "Error: the arguments are not valid JSON"),
        ("[5]", "Error: the arguments must be a JSON object"),
    ] {
        expect_contains(arguments, expected, &read(&echo(), arguments).await);
    }
}

#[tokio::test]
async fn a_miss_is_a_result_that_helps() {
    let travel = search_travel(
        Catalog::parse("city,kind,name,price,unit\nZürich,hotel,Inn,0,night").unwrap(),
    );
    assert_eq!(read(&travel, r#"{"city": " ZÜRICH ", "kind": "Hotels"}"#).await, "Inn: free");
    assert_eq!(
        read(&travel, r#"{"city": "Tokyo", "kind": "hotel"}"#).await,
        "The catalog has no hotel entries for Tokyo."
    );
    expect_contains(
        "a missing argument",
        "\"kind\" is missing",
        &read(&travel, r#"{"city": "Rome"}"#).await,
    );

    let notes = search_notes(Notes::parse("topic,note\nwax,A\ngravel bikes,B\nWax,C").unwrap());
    assert!(notes.description().ends_with("The topics are: wax, gravel bikes."));
    assert_eq!(read(&notes, r#"{"topic": " WAX."}"#).await, "A\nC");
    let miss = read(&notes, r#"{"topic": "gravel bike"}"#).await;
    assert_eq!(miss, r#"Nothing found. The nearest topics are "gravel bikes", "wax"."#);
    let reworded = read(&notes, r#"{"topic": "Gravel-bikes sales, waxed"}"#).await;
    assert_eq!(reworded, format!("{miss}\nThe note on \"gravel bikes\" says: B"));
}

/// Misbehave.
#[tool]
fn misbehave(
    /// How.
    how: String,
) -> Result<String, String> {
    match how.as_str() {
        "panic" => panic!("on purpose"),
        "ramble" => Ok("固".repeat(10_000)),
        _ => Err("固".repeat(10_000)),
    }
}

/// Never finish.
#[tool]
async fn hang() -> String {
    std::future::pending().await
}

#[tokio::test]
async fn a_tool_cannot_crash_hang_or_flood_its_caller() {
    let tool = misbehave().with_size_limit(4);
    expect_contains(
        "a panic",
        "Error: the tool crashed",
        &read(&tool, r#"{"how": "panic"}"#).await,
    );
    assert_eq!(read(&tool, r#"{"how": "ramble"}"#).await, "固… [cut]");
    assert_eq!(read(&tool, r#"{"how": "fail"}"#).await, "Error: 固… [cut]");
    let hung = hang().with_time_limit(Duration::from_millis(1)).call("{}").await;
    assert_eq!(hung, Err(ToolError::TimedOut));
}

#[cfg(feature = "langchain")]
#[tokio::test]
async fn an_action_is_refused_through_langchain_too() {
    let action: &dyn langchain_rust::tools::Tool = &echo().into_action();
    expect_contains("call", "not approved", &action.call("{}").await.unwrap_err().to_string());
    expect_contains("run", "not approved", &action.run(json!({})).await.unwrap_err().to_string());
}

const WORDS: &[&str] =
    &["arguments", "type", "count", "flag", "ratios", "small", "5", "true", "1e999"];

proptest! {
    #![proptest_config(testkit::seeded(500))]

    #[test]
    fn decoding_twice_changes_nothing(arguments in testkit::any_json(WORDS), keep in 0..200_usize) {
        let (tool, text) = (echo(), arguments.to_string());
        if let Ok(decoded) = tool.decode(&text[..text.floor_char_boundary(keep)]) {
            prop_assert!(decoded.is_object());
            prop_assert_eq!(tool.decode(&decoded.to_string()), Ok::<Value, _>(decoded));
        }
    }

    #[test]
    fn a_cut_keeps_the_start_and_is_marked(text in any::<String>(), bytes in 0..64_usize) {
        let cut = cut(&text, bytes);
        let kept = if text.len() > bytes { cut.strip_suffix("… [cut]").unwrap() } else { &cut };
        prop_assert!(text.starts_with(kept) && kept.len() <= bytes && kept.len() + 4 > bytes.min(text.len()));
        prop_assert_eq!(nearest(&text, ["only"]), "\"only\"");
    }
}
