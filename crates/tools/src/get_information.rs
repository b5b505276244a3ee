//! Lesson 3's first tool: find the passages that answer a question.

use std::{error::Error, sync::Arc};

use crate::{Documents, Filter, Output, documents::visible, tool};

/// Find passages of the documentation that answer a question. Use it for any question
/// that does not name one page.
#[tool]
pub async fn get_information_for_question_answering(
    #[state] documents: &Arc<dyn Documents>,
    #[context] filter: Option<&Filter>,
    /// The question, in plain words.
    user_query: String,
) -> Result<Output, Box<dyn Error + Send + Sync>> {
    let documents = visible(documents, filter)?;
    let passages = documents.relevant_passages(&user_query, 5).await?;
    if passages.is_empty() {
        return Ok("Nothing relevant was found in the documents.".into());
    }
    Ok(passages.into())
}
