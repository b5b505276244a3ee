//! Lesson 3's second tool: look a page up by its title.

use std::{error::Error, sync::Arc};

use crate::{
    Documents, Filter, Output, Passage,
    documents::{one_part, visible},
    nearest,
    text::normalized,
    tool,
};

/// Fetch one whole page of the documentation by its exact title. Use it to summarize a page.
#[tool]
pub async fn get_page_content_for_summarization(
    #[state] documents: &Arc<dyn Documents>,
    #[context] filter: Option<&Filter>,
    /// The page's title, and nothing else.
    user_query: String,
    /// Leave it out, unless a result says that the page has another part.
    part: Option<usize>,
) -> Result<Output, Box<dyn Error + Send + Sync>> {
    let documents = visible(documents, filter)?;
    let pages = pages_titled(documents.as_ref(), &user_query).await?;
    if pages.is_empty() {
        let titles = documents.titles().await?;
        let nearest = nearest(&user_query, titles.iter().map(String::as_str));
        return Ok(format!("Document not found. The nearest titles are {nearest}.").into());
    }
    Ok(one_part(&pages, part)?)
}

/// Finds pages by title, treating different Unicode encodings of an accent as equal.
async fn pages_titled(
    documents: &dyn Documents,
    title: &str,
) -> Result<Vec<Passage>, Box<dyn Error + Send + Sync>> {
    let pages = documents.pages_titled(title).await?;
    if pages.is_empty() {
        let (titles, wanted) = (documents.titles().await?, normalized(title));
        if let Some(same) = titles.iter().find(|stored| normalized(stored) == wanted) {
            return documents.pages_titled(same).await;
        }
    }
    Ok(pages)
}
