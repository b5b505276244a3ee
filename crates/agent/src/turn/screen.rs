//! Passes a streamed reply on to the observer, and remembers what the user has seen of it.

use parking_lot::Mutex;

use super::{event::Observer, typed::AnswerForm};
use crate::{
    Event,
    model::{
        backend::Shown,
        thinking::{self, Speech},
    },
};

pub(crate) struct Screen {
    observer: Observer,
    form: Option<AnswerForm>,
    speech: Mutex<Speech>,
    /// The text of a reply that has not been added to the run.
    shown: Mutex<String>,
    /// The arguments of `final_answer` so far.
    answer: Mutex<String>,
}

impl Screen {
    pub fn new(observer: Observer, form: Option<AnswerForm>) -> Self {
        let (speech, shown, answer) = Default::default();
        Self { observer, form, speech, shown, answer }
    }

    pub fn hear(&self, shown: Shown<'_>) {
        match (shown, &self.form) {
            (Shown::Text(piece), _) => {
                let text = self.speech.lock().hear(piece);
                self.show(&text);
            }
            // An empty piece starts a call.
            (Shown::Call(_, ""), _) => self.answer.lock().clear(),
            (Shown::Call(name, piece), Some(form)) if name == form.tool.name() => {
                let mut answer = self.answer.lock();
                *answer += piece;
                form.so_far(&answer)
                    .iter()
                    .for_each(|it| (self.observer)(Event::PartialAnswer(it)));
            }
            (Shown::Call(..), _) => {}
        }
    }

    /// A recording, or a server that ignores `stream`, gives all its text at once.
    pub fn catch_up(&self, reply: &str) {
        if !self.speech.lock().has_begun {
            self.show(thinking::said(reply));
        }
    }

    /// Sets the text to keep if the turn stops now, and returns what that was.
    pub fn set(&self, text: &str) -> String {
        std::mem::replace(&mut self.shown.lock(), text.into())
    }

    fn show(&self, text: &str) {
        if !text.is_empty() {
            self.shown.lock().push_str(text);
            (self.observer)(Event::Text(text));
        }
    }
}
