//! The checks. They use a scripted store, so that no model has to load.

use std::{error::Error, sync::Arc};

use agent_tools::{Documents, Passage, Tool};
use serde_json::json;
use testkit::{expect_contains, expect_eq};

type Found<T> = Result<Vec<T>, Box<dyn Error + Send + Sync>>;

const BACKUPS: (&str, &str) = ("Backups", "backups.md");
const OLD_BACKUPS: (&str, &str) = ("Backups", "old/backups.md");
const RESTORES: (&str, &str) = ("Restores", "manual.json");
const SNAPSHOTS: (&str, &str) = ("Snapshots", "manual.json");

/// The page that each passage about backups is from, best first. `None` is a store that is down.
struct Store(Option<Vec<(&'static str, &'static str)>>);

#[async_trait::async_trait]
impl Documents for Store {
    async fn relevant_passages(&self, query: &str, limit: usize) -> Found<Passage> {
        let pages = self.0.as_ref().ok_or("the store cannot be reached")?;
        let relevant = pages.iter().filter(|_| query == "backups").take(limit);
        let passages = relevant.zip(1..).map(|(&(title, source), rank)| Passage {
            title: title.into(),
            source: source.into(),
            body: format!("Passage {rank}."),
        });
        Ok(passages.collect())
    }

    async fn pages_titled(&self, _: &str) -> Found<Passage> {
        Err("this exercise needs only relevant_passages".into())
    }

    async fn titles(&self) -> Found<String> {
        Err("this exercise needs only relevant_passages".into())
    }
}

fn tool(store: Store) -> Tool {
    super::find_pages(Arc::new(store))
}

async fn find(topic: &str, store: Store) -> Vec<String> {
    let result = tool(store).call(&json!({"topic": topic}).to_string()).await;
    let text = result.unwrap_or_else(|error| format!("Error: {error}"));
    text.lines().map(str::to_owned).collect()
}

#[tokio::test]
async fn rule_1_it_lists_the_pages_best_first() {
    expect_eq(
        "the lines for passages from Restores and Backups",
        ["Restores (manual.json)", "Backups (backups.md)"],
        find("backups", Store(Some(vec![RESTORES, BACKUPS]))).await,
    );
}

#[tokio::test]
async fn rule_2_each_page_is_listed_once() {
    expect_eq(
        "the lines for passages from Backups, Restores and Backups again",
        ["Backups (backups.md)", "Restores (manual.json)"],
        find("backups", Store(Some(vec![BACKUPS, RESTORES, BACKUPS]))).await,
    );
    expect_eq(
        "the lines for two pages with one title",
        ["Backups (backups.md)", "Backups (old/backups.md)"],
        find("backups", Store(Some(vec![BACKUPS, OLD_BACKUPS]))).await,
    );
}

#[tokio::test]
async fn rule_3_a_long_page_does_not_crowd_out_the_other_two() {
    let pages = [vec![BACKUPS; 10], vec![SNAPSHOTS, RESTORES, OLD_BACKUPS]].concat();
    expect_eq(
        "the lines for ten passages from Backups, then one each from three more pages",
        ["Backups (backups.md)", "Snapshots (manual.json)", "Restores (manual.json)"],
        find("backups", Store(Some(pages))).await,
    );
}

#[tokio::test]
async fn rule_4_it_says_when_nothing_is_relevant() {
    expect_eq(
        "the lines for sourdough",
        ["Nothing relevant to sourdough was found."],
        find("sourdough", Store(Some(vec![BACKUPS]))).await,
    );
}

#[tokio::test]
async fn rule_5_a_store_that_fails_is_an_error() {
    let result = tool(Store(None)).call(r#"{"topic": "backups"}"#).await;
    expect_eq(
        "the result when the store is down",
        Err("the store cannot be reached".to_owned()),
        result.map_err(|error| error.to_string()),
    );
}

#[test]
fn rule_6_the_model_is_told_which_tool_reads_a_page() {
    let tool = tool(Store(None));
    expect_contains("the description", "get_page_content_for_summarization", tool.description());
}
