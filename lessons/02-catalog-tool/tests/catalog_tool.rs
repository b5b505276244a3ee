//! Lesson 2's binary: its arguments and exit codes.

use serde_json::Value;
use testkit::{Lesson, expect_contains};

fn lesson() -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_catalog-tool"))
}

#[test]
fn any_city_and_kind_can_be_asked_of_any_catalog() {
    let lesson = lesson().file("mine.csv", "city,kind,name,price,unit\nGoa,food,Thali,1300,day");
    assert_eq!(
        lesson.run(&["goa", "Food", "--catalog", "mine.csv"]).success(),
        "Thali: 1,300 a day\n"
    );
    assert_eq!(
        lesson.run(&["Goa", "food"]).success(),
        "The catalog has no food entries for Goa.\n"
    );
    lesson.run(&["--catalog", "none.csv"]).failure(1, &["none.csv", "Check the path"]);
    lesson.run(&["Goa", "museum"]).failure(2, &["flight | hotel | sight | food"]);
    lesson.run(&["Goa"]).failure(2, &["KIND"]);
}

#[test]
fn tools_and_call_show_what_a_model_would_see() {
    let tools: Value = lesson().run(&["--tools"]).success().parse().unwrap();
    assert_eq!(tools[0]["function"]["parameters"]["required"], serde_json::json!(["city", "kind"]));

    let outcome = lesson().run(&[
        "--call",
        "search_travel",
        r#"{"city": "Paris", "kind": "hotel", "max_price": 1}"#,
    ]);
    outcome.failure(1, &["the call failed"]);
    expect_contains("what the model reads", "no argument \"max_price\"", &outcome.stdout);
}
