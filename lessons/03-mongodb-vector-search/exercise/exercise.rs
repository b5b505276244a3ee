//! Exercise 3: write `find_pages`, which gives a model the exact titles that the second tool needs.
//!
//! 1. It lists the pages that have a relevant passage, best first, one a line: `TITLE (SOURCE)`.
//! 2. Each page is listed once. Two pages are the same only if their titles and sources both are.
//! 3. It lists the best three, even if one long page has the ten best passages.
//! 4. If no passage is relevant, it returns `Nothing relevant to TOPIC was found.`
//! 5. If the store fails, so does the tool: a model must not take an outage for "nothing relevant".
//! 6. The model is told that `get_page_content_for_summarization` reads a page.
//!
//! Check your work with `cargo xtask check 3`. If you are stuck, `cargo xtask hint 3`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use std::{error::Error, sync::Arc};

use agent_tools::{Documents, Passage, tool};

/// List the pages that are about a topic, best first.
#[tool]
async fn find_pages(
    #[state] documents: &Arc<dyn Documents>,
    /// What the pages should be about, in plain words.
    topic: String,
) -> Result<String, Box<dyn Error + Send + Sync>> {
    todo!("start from documents.relevant_passages")
}

mod checks;
