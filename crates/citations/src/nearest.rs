//! Chooses the few sentences that a judge reads for a claim.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Sentence, pages::Page, words};

/// About 300 tokens. More would make each claim slower and dearer, and a small judge less sure.
const MAX_BYTES: usize = 1_200;
/// Words that start alike count as one, as "stores" and "stored" do.
const STEM_LETTERS: usize = 5;
/// What is left of a word's weight if it is short, and each time that a chosen sentence has it.
const FADING: f32 = 0.3;

pub(crate) type Stems = BTreeSet<String>;

pub(crate) fn stems(text: &str) -> Stems {
    let parts = words::split(&text.replace('-', " "));
    let stems = parts.iter().map(|word| words::normal(word).chars().take(STEM_LETTERS).collect());
    stems.filter(|stem: &String| stem.contains(char::is_alphanumeric)).collect()
}

/// Whether a word is likely to carry meaning, as "the" and "of" do not.
pub(crate) fn is_telling(stem: &str) -> bool {
    stem.len() > 3 || stem.starts_with(char::is_numeric)
}

/// The sentences of `pages` that between them have most of the claim's words, in the pages' order.
pub(crate) fn sentences(claim: &str, pages: &[&Page]) -> Vec<Sentence> {
    let all = pages.iter().flat_map(|page| page.sentences().iter().map(move |it| (page, it)));
    let all: Vec<_> = all.collect();
    // A word weighs more the fewer sentences have it.
    let weigh = |stem: String| {
        let count = all.iter().filter(|(_, (_, stems))| stems.contains(&stem)).count().max(1);
        let rarity = (all.len() as f32 / count as f32).ln_1p();
        let weight = if is_telling(&stem) { rarity } else { rarity * FADING };
        (stem, weight)
    };
    let mut weights: BTreeMap<String, f32> = stems(claim).into_iter().map(weigh).collect();

    let (mut chosen, mut room) = (BTreeMap::new(), MAX_BYTES);
    loop {
        let score = |&at: &usize| {
            let shared = weights.iter().filter(|(stem, _)| all[at].1.1.contains(*stem));
            // A sentence that starts with "It" needs the one before it.
            let is_context = chosen.contains_key(&(at + 1));
            (shared.map(|(_, weight)| weight).sum::<f32>() * 1e3) as u32 + u32::from(is_context)
        };
        let left = (0..all.len()).rev().filter(|at| !chosen.contains_key(at));
        let Some(best) = left.max_by_key(score) else { break };
        let (page, (text, stems)) = all[best];
        let Some(rest) = room.checked_sub(text.len()) else { break };
        room = rest;
        weights
            .iter_mut()
            .filter(|(stem, _)| stems.contains(*stem))
            .for_each(|(_, it)| *it *= FADING);
        let (page, source) = (page.title.into(), page.source.into());
        chosen.insert(best, Sentence { page, source, text: text.clone(), rank: chosen.len() });
    }
    chosen.into_values().collect()
}
