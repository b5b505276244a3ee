//! What the model really read.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use agent_loop::Run;
use agent_tools::{
    Documents, Passage, Tool, get_information_for_question_answering,
    get_page_content_for_summarization,
};

use crate::headings::{Found, Unforgeable, passages_in};

const MAX_RECENT_PASSAGES: usize = 1_000;

/// Stands between the tools and the documents, so that a run shows which passages were read.
///
/// The evidence is in the run itself. Nothing is kept for [`Evidence::tools`], so one value can
/// serve any number of runs, and can read a run that another process saved.
///
/// A tool of your own can search it too, as [`Documents`], and print each [`Passage`]. Such a
/// tool's text could come from anywhere, so it counts only if it is among the last 1,000 passages
/// that were fetched that way.
#[derive(Clone)]
pub struct Evidence {
    documents: Arc<Unforgeable>,
    recent: Arc<Mutex<VecDeque<Passage>>>,
}

impl Evidence {
    /// Watches `documents`.
    pub fn new(documents: Arc<dyn Documents>) -> Self {
        Self { documents: Arc::new(Unforgeable(documents)), recent: Arc::default() }
    }

    /// The two document tools, for the agent. Give no other tool their names.
    pub fn tools(&self) -> [Tool; 2] {
        [
            get_information_for_question_answering(self.documents.clone()),
            get_page_content_for_summarization(self.documents.clone()),
        ]
    }

    /// The passages in this run's tool results, without any part that the size limit cut off.
    ///
    /// What an [agent that it called](agent_loop::Agent::into_tool) read counts too. What that
    /// agent answered does not.
    pub fn read_in(&self, run: &Run) -> Vec<Passage> {
        let (tools, mut read) = (self.tools(), Vec::new());
        for called in run.calls().into_iter().filter(|it| run.sub_runs(it).next().is_none()) {
            let Ok(result) = &called.result else { continue };
            if tools.iter().any(|tool| tool.name() == called.call.name) {
                read.extend(passages_in(result));
            } else {
                read.extend(self.recent().iter().flat_map(|passage| shown_in(result, passage)));
            }
        }
        read
    }

    fn recent(&self) -> MutexGuard<'_, VecDeque<Passage>> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, passages: Vec<Passage>) -> Found<Passage> {
        let mut recent = self.recent();
        recent.retain(|passage| !passages.contains(passage));
        passages.iter().for_each(|passage| recent.push_front(passage.clone()));
        recent.truncate(MAX_RECENT_PASSAGES);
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

/// As much of `passage` as `result` shows, each time that it does.
fn shown_in(result: &str, passage: &Passage) -> Vec<Passage> {
    let Passage { title, source, body } = passage;
    let with_body = |body| Passage { title: title.clone(), source: source.clone(), body };
    let shown = |text: &str| {
        let same = body.chars().zip(text.chars()).take_while(|(a, b)| a == b);
        with_body(same.map(|(c, _)| c).collect())
    };
    result.split(&with_body(String::new()).to_string()).skip(1).map(shown).collect()
}
