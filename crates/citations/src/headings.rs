//! A document tool starts each passage with the line `[Title] source`. No page may write such a
//! line itself, so the passages can be read back out of the tool's result.

use std::{error::Error, sync::Arc};

use agent_tools::{Documents, Passage};

pub(crate) type Found<T> = Result<Vec<T>, Box<dyn Error + Send + Sync>>;

/// Documents whose text cannot pass for a heading.
pub(crate) struct Unforgeable(pub Arc<dyn Documents>);

#[async_trait::async_trait]
impl Documents for Unforgeable {
    async fn relevant_passages(&self, query: &str, limit: usize) -> Found<Passage> {
        Ok(self.0.relevant_passages(query, limit).await?.into_iter().map(disarm).collect())
    }

    async fn pages_titled(&self, title: &str) -> Found<Passage> {
        Ok(self.0.pages_titled(title).await?.into_iter().map(disarm).collect())
    }

    async fn titles(&self) -> Found<String> {
        self.0.titles().await
    }
}

/// Indents each line that starts like a heading, and keeps the real heading to one plain line.
fn disarm(passage: Passage) -> Passage {
    Passage {
        title: passage.title.replace('\n', " "),
        source: passage.source.replace('\n', " ").replace("] ", "]%20"),
        body: passage.body.replace("\n[", "\n ["),
    }
}

/// The passages in a document tool's result. A miss, which starts with no heading, has none.
pub(crate) fn passages_in(result: &str) -> Vec<Passage> {
    let passage = |text: &str| {
        let (heading, body) = text.split_once('\n')?;
        let (title, source) = heading.rsplit_once("] ")?;
        let body = body.replace("\n [", "\n[");
        Some(Passage { title: title.into(), source: source.into(), body })
    };
    let Some(passages) = result.strip_prefix('[') else { return Vec::new() };
    without_note(passages).split("\n\n[").filter_map(passage).collect()
}

/// A tool's last words may say that there is more. They are no part of the page.
fn without_note(result: &str) -> &str {
    match result.rsplit_once("\n\n(Part ") {
        Some((text, note)) if note.contains("call again") && !note.contains('\n') => text,
        _ => result.strip_suffix(&agent_tools::cut(" ", 0)).unwrap_or(result),
    }
}
