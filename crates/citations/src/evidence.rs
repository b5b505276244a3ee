//! What the model really read.

use std::{collections::HashSet, error::Error, sync::Arc};

use agent_loop::{Called, Run};
use agent_tools::{
    Documents, Filter, Passage, Tool, get_information_for_question_answering,
    get_page_content_for_summarization,
};

type Found<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// Documents, and the two tools with which an agent reads them.
///
/// Each tool puts its passages in the run as data, so one value can serve any number of runs. A
/// tool of your own does the same if it returns `Output::from(passages)`.
#[derive(Clone)]
pub struct Evidence {
    documents: Arc<dyn Documents>,
    /// The most that one search returns.
    pub(crate) passages: usize,
}

impl Evidence {
    /// The evidence in `documents`.
    pub fn new(documents: Arc<dyn Documents>) -> Self {
        Self { documents, passages: usize::MAX }
    }

    /// The search tool and the page tool, for the agent.
    pub fn tools(&self) -> [Tool; 2] {
        let documents: Arc<dyn Documents> = Arc::new(self.clone());
        [
            get_information_for_question_answering(documents.clone()),
            get_page_content_for_summarization(documents),
        ]
    }

    /// The passages that tools returned in this run, a sub-agent's tools too. What a sub-agent
    /// answered is a model's words, and does not count.
    pub fn read_in(&self, run: &Run) -> Vec<Passage> {
        passages(run.calls())
    }
}

/// Each passage that these calls returned, once.
pub(crate) fn passages(calls: Vec<&Called>) -> Vec<Passage> {
    let mut seen = HashSet::new();
    let all = calls.into_iter().flat_map(|called| &called.passages);
    all.filter(|passage| seen.insert(*passage)).cloned().collect()
}

#[async_trait::async_trait]
impl Documents for Evidence {
    async fn relevant_passages(&self, query: &str, limit: usize) -> Found<Vec<Passage>> {
        self.documents.relevant_passages(query, limit.min(self.passages)).await
    }

    async fn pages_titled(&self, title: &str) -> Found<Vec<Passage>> {
        self.documents.pages_titled(title).await
    }

    async fn titles(&self) -> Found<Vec<String>> {
        self.documents.titles().await
    }

    fn within(&self, filter: &Filter) -> Found<Arc<dyn Documents>> {
        Ok(Arc::new(Self { documents: self.documents.within(filter)?, passages: self.passages }))
    }
}
