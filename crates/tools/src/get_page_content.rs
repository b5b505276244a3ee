//! Lesson 3's second tool: look a page up by its title.

use std::{error::Error, sync::Arc};

use crate::{Documents, Output, Passage, documents::PART_BYTES, nearest, text::normalized, tool};

/// Fetch one whole page of the documentation by its exact title. Use it to summarize a page.
#[tool]
pub async fn get_page_content_for_summarization(
    #[state] documents: &Arc<dyn Documents>,
    /// The page's title, and nothing else.
    user_query: String,
    /// Leave it out, unless a result says that the page has another part.
    part: Option<usize>,
) -> Result<Output, Box<dyn Error + Send + Sync>> {
    let pages = pages_titled(documents.as_ref(), &user_query).await?;
    if pages.is_empty() {
        let titles = documents.titles().await?;
        let nearest = nearest(&user_query, titles.iter().map(String::as_str));
        return Ok(format!("Document not found. The nearest titles are {nearest}.").into());
    }
    Ok(one_part(&pages, part.unwrap_or(1).max(1))?)
}

/// A title that reads the same is the same, however its accents were saved.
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

/// Pages that share a title share a part, as far as they fit.
fn one_part(pages: &[Passage], number: usize) -> Result<Output, String> {
    let size = |passage: &Passage| passage.to_string().len() + "\n\n".len();
    let mut parts: Vec<Vec<Passage>> = Vec::new();
    for passage in pages.iter().flat_map(Passage::parts) {
        match parts.last_mut() {
            Some(last) if last.iter().chain([&passage]).map(size).sum::<usize>() < PART_BYTES => {
                last.push(passage)
            }
            _ => parts.push(vec![passage]),
        }
    }
    let (count, next) = (parts.len(), number.saturating_add(1));
    let missing = || format!("there is no part {number}. The last is part {count}.");
    let mut output = Output::from(parts.into_iter().nth(number - 1).ok_or_else(missing)?);
    if number < count {
        output.text += &format!(
            "\n\n(Part {number} of {count}. To read on, call again with \"part\": {next}.)"
        );
    }
    Ok(output)
}
