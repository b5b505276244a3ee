//! The settings that decide how well an agent over documents does.

use std::sync::Arc;

use agent_tools::{Documents, Passage};

use crate::{Evidence, headings::Found};

/// Instructions that describe the answer that [`check()`](crate::check()) accepts.
pub const INSTRUCTIONS: &str = "Answer briefly, and only from the documents that your tools return. \
    After each claim, cite its page by the title in square brackets, as the tool shows it: [Title]. \
    Copy numbers exactly, and use quotation marks only for a page's exact words. \
    If the documents hold no answer, reply with only this sentence: The documents do not say.";

/// They offer no sentence to give up with, which a model may take when it need not.
const WITHOUT_EXCUSE: &str = "Answer briefly, and only from the documents that your tools return. \
    After each claim, cite its page by the title in square brackets, as the tool shows it: [Title]. \
    Copy numbers exactly, and use quotation marks only for a page's exact words. \
    Cite no page unless it answers the question.";

/// How to set up an agent over documents. The default leaves the model the least to get wrong.
///
/// ```
/// # use std::sync::Arc;
/// use agent_citations::{Checked, Recipe};
/// use agent_loop::{Agent, Error, Model};
///
/// async fn answer(model: Model, pages: Arc<dyn agent_tools::Documents>) -> Result<Checked, Error> {
///     let recipe = Recipe::default();
///     let evidence = recipe.evidence(pages);
///     let agent = Agent::new(model, &recipe.instructions, evidence.tools());
///     recipe.ask(&agent, &evidence, "How hard should road tyres be?").await
/// }
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Recipe {
    /// For the agent.
    pub instructions: String,
    /// The most passages that one search returns, from 1 to the tool's own 5.
    pub passages: usize,
    /// Whether the first step must be a search or, if the question names a page, either tool.
    pub must_search: bool,
    /// Whether an answer that cites nothing is given the page that most of its words are from.
    pub finds_source: bool,
    /// Whether the second attempt may call no tool, and is told how to give up.
    pub steers_retry: bool,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            instructions: WITHOUT_EXCUSE.into(),
            passages: 3,
            must_search: true,
            finds_source: true,
            steers_retry: true,
        }
    }
}

impl Recipe {
    /// Only [`INSTRUCTIONS`]: all else is left to the model.
    pub fn plain() -> Self {
        Self {
            instructions: INSTRUCTIONS.into(),
            passages: 5,
            must_search: false,
            finds_source: false,
            steers_retry: false,
        }
    }

    /// Watches `documents`, whose searches return no more than [`Recipe::passages`].
    pub fn evidence(&self, documents: Arc<dyn Documents>) -> Evidence {
        Evidence::new(Arc::new(Fewer { documents, passages: self.passages.max(1) }))
    }
}

struct Fewer {
    documents: Arc<dyn Documents>,
    passages: usize,
}

#[async_trait::async_trait]
impl Documents for Fewer {
    async fn relevant_passages(&self, query: &str, limit: usize) -> Found<Passage> {
        self.documents.relevant_passages(query, limit.min(self.passages)).await
    }

    async fn pages_titled(&self, title: &str) -> Found<Passage> {
        self.documents.pages_titled(title).await
    }

    async fn titles(&self) -> Found<String> {
        self.documents.titles().await
    }
}
