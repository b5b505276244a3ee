//! The agent after each change, and what the real model then did.

use agent_citations::Recipe;

#[derive(Clone, Copy, PartialEq, PartialOrd, clap::ValueEnum)]
pub enum Step {
    Plain,
    Source,
    Search,
    Retry,
    Mended,
}

impl Step {
    pub fn title(self) -> &'static str {
        match self {
            Self::Plain => "The plain agent",
            Self::Source => "Change 1: code finds the source",
            Self::Search => "Change 2: the first call is a search",
            Self::Retry => "Change 3: a steered second attempt, and fewer passages",
            Self::Mended => "Change 4: no excuse in the instructions",
        }
    }

    /// Each step keeps the changes before it.
    pub fn recipe(self) -> Recipe {
        let mut recipe = Recipe::plain();
        recipe.finds_source = self >= Self::Source;
        recipe.must_search = self >= Self::Search;
        if self >= Self::Retry {
            (recipe.steers_retry, recipe.passages) = (true, 3);
        }
        if self >= Self::Mended {
            recipe.instructions = Recipe::default().instructions;
        }
        recipe
    }

    pub fn recording(self) -> &'static str {
        match self {
            // The first change comes after the model has answered, so one recording serves both.
            Self::Plain | Self::Source => include_str!("../recordings/plain.json"),
            Self::Search => include_str!("../recordings/search.json"),
            Self::Retry => include_str!("../recordings/retry.json"),
            Self::Mended => include_str!("../recordings/mended.json"),
        }
    }
}
