//! What the agent's two tools find.

use std::sync::Arc;

use agent_library::{Library, Location, Mode};
use agent_tools::{Documents, Notes, get_page_content_for_summarization};
use serde_json::{Value, json};
use testkit::expect_contains;

use crate::{create, voyage};

async fn titles_for(library: &Library, query: &str) -> Vec<String> {
    let passages = library.relevant_passages(query, 5).await.unwrap();
    passages.into_iter().map(|passage| passage.title).collect()
}

#[tokio::test]
async fn the_floor_stops_no_answerable_case_and_stops_sourdough() {
    let mut library = create(&Location::Memory).await;
    library.index_json("samples", fixtures::PAGES).await.unwrap();
    let cases: Value = serde_json::from_str(fixtures::CASES).unwrap();
    for mode in [Mode::Vector, Mode::Hybrid] {
        library = library.with_mode(mode);
        for case in cases["cases"].as_array().unwrap().iter().filter(|c| c["pages"].is_array()) {
            let titles = titles_for(&library, case["question"].as_str().unwrap()).await;
            assert!(!titles.is_empty(), "{mode:?}: {case}");
        }
        assert!(titles_for(&library, "How do I bake sourdough bread?").await.is_empty());
    }
}

#[tokio::test]
async fn the_default_finds_a_name_that_vectors_miss() {
    let near = |n| json!({"title": n, "body": format!("What does wrapping do? Add {n} gifts.")});
    let far = "Bleed the brakes once a year, and check the pads, cables and levers. ".repeat(9);
    let mut pages: Vec<_> = (0..8).map(near).collect();
    pages.push(json!({"title": "Brakes", "body": format!("{far} See wrapping_mul and QZ7.")}));
    let library = create(&Location::Memory).await;
    library.index_json("pages", &Value::from(pages).to_string()).await.unwrap();

    let question = "What does wrapping_mul do?";
    assert!(titles_for(&library, question).await.contains(&"Brakes".into()));
    assert_eq!(titles_for(&library, "QZ7").await[0], "Brakes");
    let library = library.with_mode(Mode::Vector);
    assert!(!titles_for(&library, question).await.contains(&"Brakes".into()));
}

async fn read(pages: Value) -> impl AsyncFn(&str, usize) -> Result<String, String> {
    let model = voyage::model(&voyage::server(2));
    let library = Library::create(&Location::Memory, model).await.unwrap();
    library.index_json("f", &pages.to_string()).await.unwrap();
    let tool = get_page_content_for_summarization(Arc::new(library));
    async move |title, part| {
        let arguments = json!({"user_query": title, "part": part}).to_string();
        tool.call(&arguments).await.map_err(|error| error.to_string())
    }
}

#[tokio::test]
async fn a_long_page_is_read_whole_in_parts() {
    let lines: String = (0..1_800).map(|n| format!("This is line {n}\n")).collect();
    for body in [lines.trim(), &"固".repeat(10_000)] {
        let (read, mut whole) = (read(json!({"title": "T", "body": body})).await, String::new());
        for part in 1..=3 {
            let text = read("T", part).await.unwrap();
            let on = format!(
                "\n\n(Part {part} of 3. To read on, call again with \"part\": {}.)",
                part + 1
            );
            let text = text.strip_prefix("[T] f\n").unwrap();
            whole += if part < 3 { text.strip_suffix(&on).unwrap() } else { text };
        }
        assert!(whole == body);
        expect_contains("the error", "The last is part 3", &read("T", 4).await.unwrap_err());
    }
}

#[tokio::test]
async fn a_name_is_found_however_its_letters_were_saved() {
    for (saved, typed) in [("Cafe\u{301}", "Café"), ("Café", "Cafe\u{301}"), ("ＡＢＣ", "ABC")]
    {
        let read = read(json!({"title": saved, "body": "Found."})).await;
        expect_contains("the page", "Found.", &read(typed, 1).await.unwrap());
        let notes = Notes::parse(&format!("topic,note\n{saved},Found.")).unwrap();
        assert_eq!(notes.find(typed).unwrap(), "Found.");
        let csv = format!("city,kind,name,price,unit\n{saved},food,Tea,1,");
        let catalog = agent_tools::Catalog::parse(&csv).unwrap();
        assert_eq!(catalog.find(typed, agent_tools::Kind::Food).count(), 1);
    }
}
