//! The settings that decide how well an agent over documents does.

use std::sync::Arc;

use agent_loop::{Agent, ToolChoice};
use agent_tools::Documents;

use crate::{
    Citations, Evidence, INSTRUCTIONS, Judge, PlainPrompt, SEARCH, instructions::ONLY_ANSWER,
};

/// How to set up an agent over documents.
///
/// ```
/// # use std::sync::Arc;
/// use agent_citations::{Checked, Recipe};
/// use agent_loop::{Agent, Error, Model};
///
/// async fn answer(model: Model, pages: Arc<dyn agent_tools::Documents>) -> Result<Checked, Error> {
///     let recipe = Recipe::default();
///     let agent = Agent::new(model.clone(), &recipe.instructions, recipe.evidence(pages).tools());
///     let agent = recipe.with_check(agent, model);
///     Ok(agent.run("How hard should road tyres be?").await?.into())
/// }
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Recipe {
    /// The agent's system prompt.
    pub instructions: String,
    /// The most passages that one search returns, from 1 to the tool's own 5.
    pub passages: usize,
    /// Whether the model's first step must be a search.
    pub must_search: bool,
    /// Whether the judge looks for the source of an uncited claim. Otherwise that claim fails.
    pub finds_source: bool,
    /// Whether the model is asked only to answer, through [`PlainPrompt`].
    pub plain_prompt: bool,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { passages: 3, must_search: true, finds_source: true, ..Self::plain() }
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
            plain_prompt: false,
        }
    }

    /// For a model that is too small to search, answer and cite at once. It only answers.
    pub fn for_small_model() -> Self {
        Self { instructions: ONLY_ANSWER.into(), plain_prompt: true, ..Self::default() }
    }

    /// The evidence in `documents`, whose searches return no more than [`Recipe::passages`].
    pub fn evidence(&self, documents: Arc<dyn Documents>) -> Evidence {
        let mut evidence = Evidence::new(documents);
        evidence.passages = self.passages.max(1);
        evidence
    }

    /// Adds the check, and these settings, to an `agent` that has the tools of an [`Evidence`].
    pub fn with_check(&self, mut agent: Agent, judge: impl Judge + 'static) -> Agent {
        if self.must_search {
            agent = agent.with_tool_choice(ToolChoice::Tool(SEARCH.into()));
        }
        if self.plain_prompt {
            agent = agent.with_hook(PlainPrompt);
        }
        let mut citations = Citations::new(judge);
        citations.needs_citations = !self.finds_source;
        agent.with_hook(citations)
    }
}
