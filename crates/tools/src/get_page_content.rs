//! Lesson 3's second tool: look a page up by its title.

use std::{error::Error, sync::Arc};

use crate::{Documents, nearest, tool};

/// Fetch one whole page of the documentation by its exact title. Use it to summarize a page.
#[tool]
pub async fn get_page_content_for_summarization(
    #[state] documents: &Arc<dyn Documents>,
    /// The page's title, and nothing else.
    user_query: String,
) -> Result<String, Box<dyn Error + Send + Sync>> {
    let pages = documents.pages_titled(&user_query).await?;
    if pages.is_empty() {
        let titles = documents.titles().await?;
        let nearest = nearest(&user_query, titles.iter().map(String::as_str));
        return Ok(format!("Document not found. The nearest titles are {nearest}."));
    }
    let pages: Vec<String> = pages.iter().map(ToString::to_string).collect();
    Ok(pages.join("\n\n"))
}
