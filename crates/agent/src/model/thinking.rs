//! Takes out the thinking that some servers leave in a model's text.

const TAGS: [(&str, &str); 4] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("[THINK]", "[/THINK]"),
];

/// What the model said, without what it thought first.
pub(crate) fn said(text: &str) -> &str {
    // Some chat templates put the opening tag in the prompt, so the reply has only the closing tag.
    let after_lone_end = TAGS.iter().find_map(|(start, end)| {
        let (thought, said) = text.split_once(end)?;
        let is_a_mention = thought.contains(start)
            || (thought.ends_with([' ', '`', '"', '\'']) && !said.starts_with('\n'));
        (!is_a_mention).then_some(said)
    });
    after_thinking(text).or(after_lone_end).unwrap_or(text).trim()
}

/// `None` if `text` does not start with thinking.
fn after_thinking(text: &str) -> Option<&str> {
    TAGS.iter().find_map(|(start, end)| {
        let thinking = text.trim_start().strip_prefix(start)?;
        Some(thinking.split_once(end).map_or("", |(_, said)| said))
    })
}

/// Holds back the start of a stream until it is clear that the text is not thinking.
#[derive(Default)]
pub(crate) struct Speech {
    held: String,
    pub has_begun: bool,
}

impl Speech {
    /// What can be shown, now that `piece` has come.
    pub fn hear(&mut self, piece: &str) -> String {
        if self.has_begun {
            return piece.into();
        }
        self.held += piece;
        let said = after_thinking(&self.held).unwrap_or(&self.held).trim_start();
        self.has_begun = !TAGS.iter().any(|(start, _)| start.starts_with(said));
        if self.has_begun { said.into() } else { String::new() }
    }
}
