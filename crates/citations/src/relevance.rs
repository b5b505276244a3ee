//! Whether a text is about what was asked, by its English words. Entailment cannot tell: a true
//! sentence about another airport follows from its page as well as the right one does.

use crate::{Answer, Rulings, Sentence, nearest, sentence::Stems};

/// Words that ask, and say nothing of the subject.
const ASKING: &str = "what which when where whose whom does have been were will would should could \
    many much some that this these those there their they them with from into about than then also \
    unless whenever while just make sure name called known kind type mean example";
/// The share of the question's other words that a text needs. `docs/answers.md` says how it was chosen.
const ENOUGH: f32 = 0.5;

/// Whether the sentences that support an answer are about its question. Less will do if the answer
/// has all the question's words, since the model has then confirmed those too.
pub(crate) fn bears_on_question(answer: &Answer, rulings: &Rulings) -> bool {
    let said = answer.parts.iter().flat_map(|part| nearest::stems(&part.text)).collect();
    let deciding = rulings.parts.iter().flat_map(|(_, by)| by);
    let evidence = deciding.flat_map(|&at| stems_around(answer.sentences, at)).collect();
    let enough = if share(answer.question, &said) == 1.0 { ENOUGH * 0.6 } else { ENOUGH };
    share(answer.question, &evidence) >= enough
}

/// The sentence that has most of the question's words, with its neighbours, if it has over half.
pub(crate) fn best_text(question: &str, all: &[Sentence]) -> Option<String> {
    let shares = (0..all.len()).rev().map(|at| (at, share(question, &stems_around(all, at))));
    let best = shares.filter(|(_, share)| *share > ENOUGH).max_by(|a, b| a.1.total_cmp(&b.1))?.0;
    let near = all.iter().take(best + 2).skip(best.saturating_sub(1));
    Some(near.map(|it| it.text.as_str()).collect::<Vec<_>>().join(" "))
}

/// A sentence's subject is often in its page's title, or in the sentence before it.
fn stems_around(all: &[Sentence], at: usize) -> Stems {
    let near = all[at.saturating_sub(1)..=at].iter().filter(|it| it.page_at == all[at].page_at);
    near.flat_map(|it| it.stems.iter().cloned()).chain(nearest::stems(&all[at].page)).collect()
}

fn share(question: &str, words: &Stems) -> f32 {
    let mut asked = &nearest::stems(question) - &nearest::stems(ASKING);
    asked.retain(|word| nearest::is_telling(word));
    if asked.is_empty() {
        1.0
    } else {
        asked.intersection(words).count() as f32 / asked.len() as f32
    }
}
