//! One solution to lesson 3's exercise.

use std::{error::Error, sync::Arc};

use agent_tools::{Documents, tool};

/// List the pages that are about a topic, best first. To read one, pass its title to
/// get_page_content_for_summarization.
#[tool]
async fn find_pages(
    #[state] documents: &Arc<dyn Documents>,
    /// What the pages should be about, in plain words.
    topic: String,
) -> Result<String, Box<dyn Error + Send + Sync>> {
    // One long page can fill the top places, so three pages take many more than three passages.
    let passages = documents.relevant_passages(&topic, 20).await?;
    let mut lines = Vec::new();
    for passage in passages {
        let line = format!("{} ({})", passage.title, passage.source);
        if lines.len() < 3 && !lines.contains(&line) {
            lines.push(line);
        }
    }
    if lines.is_empty() {
        return Ok(format!("Nothing relevant to {topic} was found."));
    }
    Ok(lines.join("\n"))
}

mod checks;
