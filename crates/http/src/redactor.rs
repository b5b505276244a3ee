//! Keeps a key out of a stream's pieces, even when it is split between two of them.

use crate::{Key, Piece};

pub(crate) struct Redactor<'a, F> {
    key: Option<&'a Key>,
    listener: F,
    /// An ending that could be the start of the key.
    held: Piece,
}

impl<'a, F: Fn(Piece)> Redactor<'a, F> {
    pub fn new(key: Option<&'a Key>, listener: F) -> Self {
        Self { key, listener, held: Piece::default() }
    }

    pub fn show(&mut self, piece: Piece) {
        let Some(key) = self.key else { return (self.listener)(piece) };
        let call = piece.call.map(|tool| key.hide(&tool));
        if piece.text.is_empty() || call != self.held.call {
            self.flush();
            self.held.call.clone_from(&call);
        }
        self.held.text += &piece.text;
        let text = key.take_safe(&mut self.held.text);
        if !text.is_empty() || piece.text.is_empty() {
            (self.listener)(Piece { call, text });
        }
    }

    /// Shows what was held back, now that the rest of the key cannot follow it.
    pub fn flush(&mut self) {
        if !self.held.text.is_empty() {
            (self.listener)(std::mem::take(&mut self.held));
        }
    }
}
