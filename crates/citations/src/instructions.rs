//! What an agent over documents is told.

/// What the agent says when a search has found no answer.
pub const ADMISSION: &str = "The documents do not say.";

/// A system prompt that asks for an answer which the `Citations` hook can check.
pub const INSTRUCTIONS: &str = "Answer briefly, and only from the documents that your tools return. \
    After each claim, cite its page by the title in square brackets, as the tool shows it: [Title]. \
    Use quotation marks only for a page's exact words. \
    If the documents hold no answer, reply with only this sentence: The documents do not say.";

/// What a small model is told instead.
pub(crate) const ONLY_ANSWER: &str = "Answer in one full sentence from the text above.";
