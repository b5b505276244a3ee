//! The file of cases.

use std::{collections::HashSet, path::Path};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

const FORMAT_VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 16 << 20;

/// A question, and what a good run of it looks like.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub id: String,
    pub question: String,
    /// Tools that must be called.
    #[serde(default)]
    pub calls: Vec<String>,
    /// Text that the answer must hold.
    #[serde(default)]
    pub facts: Vec<String>,
    /// The titles of the pages that hold the answer, for measuring retrieval.
    #[serde(default)]
    pub pages: Vec<String>,
    /// Whether the right answer is to admit that there is none.
    #[serde(default)]
    pub unanswerable: bool,
    /// What a good run may cost: 3 calls and 8,000 tokens, unless the case says otherwise.
    pub max_calls: Option<usize>,
    pub max_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct File {
    version: u64,
    cases: Vec<Case>,
}

/// The cases in `path`, or the course's own.
pub fn load(path: Option<&Path>) -> Result<Vec<Case>> {
    let Some(path) = path else { return parse(fixtures::CASES) };
    let text = agent_tools::read_text(path, MAX_FILE_BYTES)?;
    parse(&text)
        .with_context(|| format!("mend {}, after the form of fixtures/cases.json", path.display()))
}

fn parse(json: &str) -> Result<Vec<Case>> {
    let File { version, cases } = serde_json::from_str(json)?;
    ensure!(
        version == FORMAT_VERSION,
        "its version is {version}, and this release reads {FORMAT_VERSION}"
    );
    ensure!(!cases.is_empty(), "it has no cases");
    let mut ids = HashSet::new();
    for Case { id, question, facts, unanswerable, .. } in &cases {
        ensure!(ids.insert(id), "two cases have the id {id:?}");
        ensure!(!question.trim().is_empty(), "{id:?} has no question");
        ensure!(!unanswerable || facts.is_empty(), "{id:?} is unanswerable, yet it requires facts");
        ensure!(facts.iter().all(|fact| !fact.trim().is_empty()), "{id:?} has a blank fact");
    }
    Ok(cases)
}

#[test]
fn the_courses_labels_agree_with_its_pages() {
    let pages: Vec<serde_json::Value> =
        fixtures::PAGES.lines().map(|line| line.parse().unwrap()).collect();
    let body = |title: &String| {
        let page = pages.iter().find(|page| page["title"] == *title).expect(title);
        page["body"].as_str().unwrap()
    };
    let cases = load(None).unwrap();
    for case in &cases {
        let text = case.pages.iter().map(body).collect::<Vec<_>>().join(" ");
        assert!(case.facts.iter().all(|fact| crate::graders::mentions(&text, fact)), "{}", case.id);
        assert_eq!(case.unanswerable, case.pages.is_empty(), "{}", case.id);
    }
    assert_eq!((cases.len(), cases.iter().filter(|case| case.unanswerable).count()), (24, 6));
}
