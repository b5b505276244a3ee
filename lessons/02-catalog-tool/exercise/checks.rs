//! The checks. They use a catalog of their own, whose hotels are not in order of price.

use agent_loop::{Agent, Model, Reply};
use agent_tools::{Catalog, Tool};
use serde_json::json;
use testkit::{expect_contains, expect_eq};

const CATALOG: &str = "\
city,kind,name,price,unit
Rome,hotel,Villa Aurora,₹12000,night
Rome,sight,Colosseum,₹1600,
Rome,hotel,Hotel Tevere,₹6500,night
Rome,hotel,Ostello Sole,₹2400,night
Oslo,hotel,Fjord Rooms,₹2000.50,night";

const OSTELLO: &str = "Ostello Sole: 2,400 rupees a night";
const TEVERE: &str = "Hotel Tevere: 6,500 rupees a night";
const AURORA: &str = "Villa Aurora: 12,000 rupees a night";

fn tool() -> Tool {
    super::find_hotels(Catalog::parse(CATALOG).unwrap())
}

async fn find(city: &str, max_price: u32) -> Vec<String> {
    let result = tool().call(&json!({"city": city, "max_price": max_price}).to_string()).await;
    let text = result.unwrap_or_else(|error| format!("Error: {error}"));
    text.lines().map(str::to_owned).collect()
}

#[tokio::test]
async fn rule_1_it_returns_the_hotels_at_or_under_the_price() {
    expect_eq("the lines for Rome, at most 3000", [OSTELLO], find("Rome", 3000).await);
    expect_eq("the lines for rome, at most 2400", [OSTELLO], find("rome", 2400).await);
}

#[tokio::test]
async fn rule_2_the_cheapest_comes_first() {
    expect_eq(
        "the lines for Rome, at most 20000",
        [OSTELLO, TEVERE, AURORA],
        find("Rome", 20000).await,
    );
}

#[tokio::test]
async fn rule_3_a_price_too_low_names_the_cheapest_hotel() {
    let expected = format!("No hotel is that cheap. The cheapest is {OSTELLO}.");
    expect_eq("the lines for Rome, at most 2000", [expected], find("Rome", 2000).await);
    let expected = "No hotel is that cheap. The cheapest is Fjord Rooms: 2,000.50 rupees a night.";
    expect_eq("the lines for Oslo, at most 2000", [expected], find("Oslo", 2000).await);
}

#[tokio::test]
async fn rule_4_a_city_with_no_hotels_is_another_kind_of_miss() {
    for city in ["Lima", "Paris"] {
        let expected = format!("The catalog has no hotel entries for {city}.");
        expect_eq(&format!("the lines for {city}"), [expected], find(city, 20000).await);
    }
}

#[test]
fn rule_5_the_model_is_told_what_the_price_is_in_and_for_word_check() {
    let description = tool().parameters()["properties"]["max_price"]["description"].clone();
    let description = description.as_str().unwrap_or_default().to_lowercase();
    let mut words = description.split(|letter: char| !letter.is_alphabetic());
    assert!(
        description.contains('₹')
            || words.any(|word| ["rupee", "rupees", "inr", "rs"].contains(&word)),
        "the description of max_price\n  expected: text with rupees, INR, Rs or ₹\n  actual:   {description:?}"
    );
    expect_contains("the description of max_price", "night", &description);
}

#[tokio::test]
async fn at_work() {
    let model = Model::from_fn(|request| {
        Ok(match request.messages.len() {
            2 => Reply::call("find_hotels", json!({"city": "Rome", "max_price": 2000})),
            4 => Reply::call("find_hotels", json!({"city": "Rome", "max_price": 7000})),
            _ => Reply::text(
                "Nothing is under 2,000. Ostello Sole is 2,400, and Hotel Tevere 6,500.",
            ),
        })
    });
    let agent = Agent::new(model, "Answer from the catalog.", [tool()]);
    let run = agent.run("A hotel in Rome for 2,000 a night, or 7,000 if I must?").await.unwrap();
    print!("{}", agent_cli::transcript(&run.messages));
    expect_contains("what the model read", TEVERE, &run.tool_calls[1].text());
}
