//! A plausible wrong answer, which the checks must catch:
//! `dedup` drops only the repeats that are next to each other.

use std::{error::Error, sync::Arc};

use agent_tools::{Documents, Passage, tool};

/// List the pages that are about a topic, best first. To read one, pass its title to
/// get_page_content_for_summarization.
#[tool]
async fn find_pages(
    #[state] documents: &Arc<dyn Documents>,
    /// What the pages should be about, in plain words.
    topic: String,
) -> Result<String, Box<dyn Error + Send + Sync>> {
    let passages = documents.relevant_passages(&topic, 20).await?;
    let line = |passage: Passage| format!("{} ({})", passage.title, passage.source);
    let mut lines: Vec<String> = passages.into_iter().map(line).collect();
    lines.dedup();
    lines.truncate(3);
    if lines.is_empty() {
        return Ok(format!("Nothing relevant to {topic} was found."));
    }
    Ok(lines.join("\n"))
}

mod checks;
