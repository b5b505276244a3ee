//! Lesson 4's tool.

use crate::{Notes, nearest, tool};

/// Read the market note on one topic.
#[tool(append = format!("The topics are: {}.", notes.topic_list()))]
pub fn search_notes(
    #[state] notes: &Notes,
    /// One topic, as it is listed.
    topic: String,
) -> String {
    notes.find(&topic).unwrap_or_else(|| {
        let nearest = nearest(&topic, notes.topics());
        format!("Nothing found. The nearest topics are {nearest}.{}", notes.mentioned_in(&topic))
    })
}
