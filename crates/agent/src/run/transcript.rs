//! A conversation as its user should see it.

use crate::{About, Action, Message, Run};

/// One entry of a [transcript](Run::transcript).
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a box would get in the way of patterns")]
pub enum Said {
    /// The user's message.
    User(String),
    /// The model's reply. A typed answer is JSON.
    Model {
        /// What it wrote.
        text: String,
        /// Whether it had finished, and was not cut off or stopped.
        is_whole: bool,
    },
    /// An action as it stands now, in the place where the model asked for it.
    Action(Action),
}

impl Run {
    /// What the user and the model said to each other, and the actions. It leaves out the
    /// instructions, the other calls, the program's notes, and each reply that was sent back.
    pub fn transcript(&self) -> Vec<Said> {
        let mut said = Vec::new();
        for (at, message) in self.messages.iter().enumerate() {
            match (message, self.messages.get(at + 1)) {
                (Message::User(text), _) => said.push(Said::User(text.clone())),
                (Message::Assistant(..), Some(Message::Note(About::Correction, _))) => {}
                (Message::Assistant(text, _), next) if !text.is_empty() => {
                    let is_whole = !matches!(next, Some(Message::Note(About::Cut, _)));
                    said.push(Said::Model { text: text.clone(), is_whole });
                }
                (Message::Tool(id, _), _) => {
                    let called = self.tool_calls.iter().find(|called| called.call.id == *id);
                    said.extend(
                        called.into_iter().flat_map(|it| self.actions_of(it)).map(Said::Action),
                    );
                }
                _ => {}
            }
        }
        said
    }
}
