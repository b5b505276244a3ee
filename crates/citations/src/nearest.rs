//! Chooses the sentences that a judge reads, when it cannot read them all.

use std::collections::BTreeMap;

use crate::{Sentence, sentence::Stems, words};

/// About 300 tokens for one claim. More would be slower, and make a small judge less sure.
const MAX_BYTES: usize = 1_200;
/// Words that start alike count as one, as "stores" and "stored" do.
const STEM_LETTERS: usize = 5;
/// What is left of a word's weight if it is short, and each time that a chosen sentence has it.
const FADING: f32 = 0.3;

pub(crate) fn stems(text: &str) -> Stems {
    let parts = words::split(&text.replace('-', " "));
    let stems = parts.iter().map(|word| words::normal(word).chars().take(STEM_LETTERS).collect());
    stems.filter(|stem: &String| stem.contains(char::is_alphanumeric)).collect()
}

/// Whether a word is likely to carry meaning, as "the" and "of" do not.
pub(crate) fn is_telling(stem: &str) -> bool {
    stem.len() > 3 || stem.starts_with(char::is_numeric)
}

/// The places of the `allowed` sentences that between them have most of the claim's words, best
/// first.
pub(crate) fn to(claim: &str, all: &[Sentence], allowed: impl Fn(&Sentence) -> bool) -> Vec<usize> {
    let mut left = Vec::from_iter((0..all.len()).rev().filter(|&at| allowed(&all[at])));
    // A word weighs more the fewer sentences have it.
    let weigh = |stem: String| {
        let count = left.iter().filter(|&&at| all[at].stems.contains(&stem)).count().max(1);
        let rarity = (left.len() as f32 / count as f32).ln_1p();
        let weight = if is_telling(&stem) { rarity } else { rarity * FADING };
        (stem, weight)
    };
    let mut weights: BTreeMap<String, f32> = stems(claim).into_iter().map(weigh).collect();

    let (mut chosen, mut room) = (Vec::new(), MAX_BYTES);
    loop {
        let score = |&at: &usize| {
            let shared = all[at].stems.iter().filter_map(|stem| weights.get(stem));
            // A sentence that starts with "It" needs the one before it.
            let is_context = chosen.contains(&(at + 1));
            (shared.sum::<f32>() * 1e3) as u32 + u32::from(is_context)
        };
        let Some(best) = left.iter().copied().max_by_key(score) else { return chosen };
        let Some(rest) = room.checked_sub(all[best].text.len()) else { return chosen };
        room = rest;
        let used = weights.iter_mut().filter(|(stem, _)| all[best].stems.contains(*stem));
        used.for_each(|(_, weight)| *weight *= FADING);
        left.retain(|&at| all[at].text != all[best].text);
        chosen.push(best);
    }
}
