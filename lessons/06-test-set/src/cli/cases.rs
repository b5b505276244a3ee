//! Which cases to run.

use std::path::Path;

use agent_cli::note;
use agent_eval::Case;
use agent_library::Library;
use agent_tools::{Documents, nearest};
use anyhow::{Result, anyhow};

/// The cases that the script has a run for.
const SCRIPTED: [&str; 7] = [
    "document-size",
    "default-port",
    "voting-members",
    "index-count",
    "summarize-deployment",
    "sourdough",
    "backup-retention",
];

/// The cases in `path`, or the course's own.
pub fn load(path: Option<&Path>) -> Result<Vec<Case>> {
    Ok(path.map_or_else(|| Case::parse_all(fixtures::CASES), Case::load_all)?)
}

pub fn choose(cases: &[Case], only: Option<&str>, is_demonstration: bool) -> Result<Vec<Case>> {
    let is_chosen = |case: &&Case| match only {
        Some(only) => case.id == only || case.question == only,
        None => !is_demonstration || SCRIPTED.contains(&case.id.as_str()),
    };
    let chosen: Vec<Case> = cases.iter().filter(is_chosen).cloned().collect();
    if chosen.is_empty() {
        let nearest = nearest(only.unwrap_or_default(), cases.iter().map(|case| &*case.id));
        return Err(agent_cli::usage(format!(
            "no case has that id or question. The nearest ids are {nearest}."
        )));
    }
    Ok(chosen)
}

/// A misspelt title, or the wrong store, would otherwise look like a poor search.
pub async fn note_missing_pages(cases: &[Case], library: &Library) -> Result<()> {
    let titles = Documents::titles(library).await.map_err(|error| anyhow!(error))?;
    for Case { id, pages, .. } in cases {
        for page in pages.iter().filter(|page| !titles.contains(page)) {
            let nearest = nearest(page, titles.iter().map(String::as_str));
            note!("{id}: the store has no page titled {page:?}. The nearest titles are {nearest}.");
        }
    }
    Ok(())
}
