//! Tags and filters. `both_stores` runs these on each kind of store.

use std::{collections::BTreeSet, sync::Arc};

use agent_library::{Library, Location, Mode};
use agent_tools::{
    Context, Documents, Filter, Tag, Tool, get_information_for_question_answering,
    get_page_content_for_summarization,
};
use serde_json::{Value, json};
use testkit::proptest::{
    collection::{btree_set, vec},
    sample::select,
    strategy::{Strategy, ValueTree},
    test_runner::TestRunner,
};

use crate::{expect_error, voyage};

/// Each of these values would match another if it were taken for a pattern or a prefix.
const VALUES: [&str; 6] = ["a", "A", "a b", "%", "$ne", "a\",\"k=A"];
const FILES: usize = 6;

pub async fn suite(location: &Location) {
    let library = Library::create(location, voyage::model(&voyage::server(2))).await.unwrap();
    // More passages than a search looks at, all as near as any other and a better match of words.
    let crowd = (0..120).map(|n| json!({"title": format!("Crowd {n}"), "body": "wax wax wax"}));
    library.index_json("crowd", &crowd.collect::<Value>().to_string()).await.unwrap();

    let tags = |sizes| btree_set(select(&VALUES).prop_map(|value| Tag::new("k", value)), sizes);
    let cases = (vec(tags(0..5), FILES), vec(tags(1..3), 4));
    let mut runner = TestRunner::new(testkit::seeded(1));
    for _ in 0..8 {
        let (tags_of_files, filters) = cases.new_tree(&mut runner).unwrap().current();
        for (file, tags) in tags_of_files.iter().enumerate() {
            let page = json!({"title": format!("Page {file}"), "body": "Some wax."}).to_string();
            let tagging = library.clone().with_tags(tags.clone());
            tagging.index_json(&file.to_string(), &page).await.unwrap();
            library.index_json(&file.to_string(), &page).await.unwrap(); // This keeps the tags.
        }
        for filter in filters {
            let files = (0..FILES).filter(|&file| filter.is_subset(&tags_of_files[file]));
            let titles = files.map(|file| format!("Page {file}")).collect();
            sees_exactly(&library, Filter::new(filter), titles).await;
        }
    }
}

async fn sees_exactly(library: &Library, filter: Filter, titles: BTreeSet<String>) {
    let within = library.clone().with_filter(&filter);
    assert_eq!(BTreeSet::from_iter(within.titles().await.unwrap()), titles);

    let call = async |tool: &Tool, query: &str| {
        let context = Context::default().with(filter.clone());
        let text = tool.run_with(json!({"user_query": query}), context).await.unwrap();
        let mut all = (0..FILES).map(|file| format!("Page {file}")).chain(["Crowd".into()]);
        assert!(all.all(|title| titles.contains(&title) || !text.contains(&title)), "{text}");
        text
    };
    for mode in Mode::ALL {
        let hits = within.search("wax", mode, FILES).await.unwrap();
        assert_eq!(hits.into_iter().map(|hit| hit.title).collect::<BTreeSet<_>>(), titles);
        let search =
            get_information_for_question_answering(Arc::new(library.clone().with_mode(mode)));
        assert_eq!(call(&search, "wax").await.contains("Some wax."), !titles.is_empty());
    }
    let read = get_page_content_for_summarization(Arc::new(library.clone()));
    for title in (0..FILES).map(|file| format!("Page {file}")) {
        assert_eq!(call(&read, &title).await.contains("Some wax."), titles.contains(&title));
    }
}

pub async fn a_required_tag_is_required_of_every_program(location: &Location) {
    let server = voyage::server(2);
    let indexer = Library::create(location, voyage::model(&server)).await.unwrap();
    expect_error(indexer.require_tags(&["tenant=a"]).await, &["not a tag's key"]);
    indexer.require_tags(&["tenant"]).await.unwrap();
    let tenant = |name| [Tag::new("tenant", name)];
    indexer.clone().with_tags(tenant("a")).index_json("a", crate::PAGES).await.unwrap();

    let library = Library::open(location, voyage::model(&server)).await.unwrap();
    for filter in [Filter::default(), Filter::new([Tag::new("tenants", "a")])] {
        let library = library.clone().with_filter(&filter);
        for mode in Mode::ALL {
            expect_error(library.search("wax", mode, 5).await, &["the tag \"tenant\""]);
        }
        assert!(library.titles().await.is_err() && library.pages_titled("Tyres").await.is_err());
    }
    let tool = get_page_content_for_summarization(Arc::new(library.clone()));
    let call = |context| tool.run_with(json!({"user_query": "Tyres"}), context);
    assert!(call(Context::default()).await.is_err());
    for (name, is_found) in [("a", true), ("b", false)] {
        let text = call(Context::default().with(Filter::new(tenant(name)))).await.unwrap();
        assert_eq!(text.contains("80 psi"), is_found);
    }
    indexer.require_tags(&[]).await.unwrap();
    assert_eq!(library.titles().await.unwrap().len(), 3);
}

#[tokio::test]
async fn a_request_cannot_widen_the_filter_that_the_program_set() {
    let library = crate::files::library().await;
    let (a, b) = ([Tag::new("team", "a")], [Tag::new("team", "b")]);
    library.clone().with_tags(b.clone()).index_json("b", crate::PAGES).await.unwrap();
    let of_a = library.with_filter(&Filter::new(a));
    for filter in [Filter::new(b), Filter::default()] {
        assert_eq!(of_a.within(&filter).unwrap().titles().await.unwrap(), [""; 0]);
    }
}
