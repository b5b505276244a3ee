//! What the model really read.

use std::{
    collections::HashSet,
    error::Error,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use agent_loop::Run;
use agent_tools::{
    Documents, Passage, Tool, get_information_for_question_answering,
    get_page_content_for_summarization,
};

type Found<T> = Result<Vec<T>, Box<dyn Error + Send + Sync>>;

/// Stands between the tools and the documents, and notes each passage that passes.
///
/// Sources are not parsed back out of the tools' text, where a document could forge one.
#[derive(Clone)]
pub struct Evidence {
    documents: Arc<dyn Documents>,
    returned: Arc<Mutex<HashSet<Passage>>>,
}

impl Evidence {
    /// Watches `documents`.
    pub fn new(documents: Arc<dyn Documents>) -> Self {
        Self { documents, returned: Arc::default() }
    }

    /// The two document tools, for the agent.
    pub fn tools(&self) -> [Tool; 2] {
        [
            get_information_for_question_answering(Arc::new(self.clone())),
            get_page_content_for_summarization(Arc::new(self.clone())),
        ]
    }

    /// The passages in this run's tool results, without any part that the size limit cut off.
    pub fn read_in(&self, run: &Run) -> Vec<Passage> {
        let mut read = Vec::new();
        for result in run.tool_calls.iter().filter_map(|called| called.result.as_ref().ok()) {
            for passage in self.returned().iter() {
                let heading = Passage { body: String::new(), ..passage.clone() }.to_string();
                for shown in result.split(&heading).skip(1) {
                    let same = passage.body.chars().zip(shown.chars()).take_while(|(a, b)| a == b);
                    read.push(Passage { body: same.map(|(c, _)| c).collect(), ..passage.clone() });
                }
            }
        }
        read
    }

    fn returned(&self) -> MutexGuard<'_, HashSet<Passage>> {
        self.returned.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, passages: Vec<Passage>) -> Found<Passage> {
        self.returned().extend(passages.iter().cloned());
        Ok(passages)
    }
}

#[async_trait::async_trait]
impl Documents for Evidence {
    async fn relevant_passages(&self, query: &str, limit: usize) -> Found<Passage> {
        self.note(self.documents.relevant_passages(query, limit).await?)
    }

    async fn pages_titled(&self, title: &str) -> Found<Passage> {
        let pages = self.documents.pages_titled(title).await?;
        // The tool shows a long page one part at a time.
        self.note(pages.iter().flat_map(Passage::parts).collect())?;
        Ok(pages)
    }

    async fn titles(&self) -> Found<String> {
        self.documents.titles().await
    }
}
