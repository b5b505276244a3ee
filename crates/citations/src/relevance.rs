//! Whether a text is about what was asked, by its English words. Entailment cannot tell: a true
//! sentence about another airport follows from its page as well as the right one does.

use crate::{
    Answer, Rulings,
    nearest::{self, Stems},
};

/// Words that ask, and say nothing of the subject.
const ASKING: &str = "what which when where whose whom does have been were will would should could \
    many much some that this these those there their they them with from into about than then also \
    name called known kind type mean example";
/// The share of the question's other words that a text needs. `docs/answers.md` says how it was chosen.
const ENOUGH: f32 = 0.6;

/// Whether the answer, with the sentences that support it, has enough of the question's words.
pub(crate) fn bears_on_question(answer: &Answer, rulings: &Rulings) -> bool {
    let mut words = Stems::from_iter(answer.parts.iter().flat_map(|it| nearest::stems(&it.text)));
    words.extend(rulings.parts.iter().flat_map(|(_, by)| by).flat_map(|&at| around(answer, at)));
    covers(answer.question, &words)
}

/// Whether some sentence that was read has enough of them.
pub(crate) fn pages_may_answer(answer: &Answer) -> bool {
    let mut places = 0..answer.sentences.len();
    !answer.question.is_empty() && places.any(|at| covers(answer.question, &around(answer, at)))
}

/// A sentence's subject is often in its page's title, or in the sentence before it.
fn around(answer: &Answer, at: usize) -> Stems {
    let read = answer.sentences.get(at.saturating_sub(1)..=at).unwrap_or_default();
    let title = read.last().map(|it| nearest::stems(&it.page)).unwrap_or_default();
    read.iter().flat_map(|it| it.stems.iter().cloned()).chain(title).collect()
}

fn covers(question: &str, words: &Stems) -> bool {
    let mut asked = &nearest::stems(question) - &nearest::stems(ASKING);
    asked.retain(|word| nearest::is_telling(word));
    asked.intersection(words).count() as f32 >= ENOUGH * asked.len() as f32
}
