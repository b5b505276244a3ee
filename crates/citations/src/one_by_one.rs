//! For a judge that takes one claim at a time. It does not see the rest of the answer, so code has
//! to make each claim whole, and to tell which parts claim nothing. These rules know only English.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    Answer, Fit, Part, Ruling, Rulings, Sentence, Verdict, answer::CODE, markdown::Kind, nearest,
    pattern, relevance,
};

/// A list, and not a guess: a sentence that is left off it is only sent to the judge.
static COURTESY: LazyLock<Regex> = LazyLock::new(|| {
    let phrase = "(hello|hi|hey)( there)?|(good)?bye|sure|of course|certainly|thanks|thank you|sorry\
        |you('re| are) welcome|(i )?hope (this|that) helps|anything else|would you like to know more\
        |(please )?let me know if you have any (more |other )?questions|sources?|references?";
    pattern(&format!(r"^(?:(?:{phrase})\W*)*\W*$"))
});
/// A judge would support "the text does not say", since that is true of the few sentences that it
/// reads. So each usual wording is caught here.
static ADMITS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) \b(documents|documentation|text|passages?|pages|context) (\ provided|\ given|\ above)?
            \ (do|does)\ not \b | \b(do|does)\ not\ (\w+ly\ )?(say|specify|mention)\b
        | \bnot\ (\w+ly\ )?(specified|mentioned|stated)\b | ^i\ (could|can|did)\ ?not\ find\b
        | \bno\ (\w+\ )?(information|mention)\b",
    )
});
static GOES_ON: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[,;:—]|\b(so|but|and|because|since|therefore|thus|meaning)\b"));
static YES_OR_NO: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?i:yes|no)\s?[,.!:;—–]"));
static PRONOUN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(Its?|They|Their|He|His|She|Her|This|These|That|Those)\b"));
const MAX_FRAGMENT_WORDS: usize = 4;

/// A claim that is left for the judge, with the sentences to read for it.
pub(crate) struct Open {
    pub claim: String,
    pub read: Vec<Sentence>,
    /// Its place among the answer's parts.
    part: usize,
    /// The place of each of `read` among all the sentences.
    places: Vec<usize>,
}

/// What code can decide, and the claims that it cannot. Each of those is not found, until its
/// ruling is [entered](Open::enter). None depends on another's, so they can be judged together.
pub(crate) fn prepare(answer: &Answer<'_>) -> (Rulings, Vec<Open>) {
    let Answer { question, parts, sentences, .. } = answer;
    let typed = |text: &str| text.to_lowercase().replace('’', "'").replace("n't", " not");
    let is_courtesy = |text: &str| COURTESY.is_match(&typed(text));
    // An answer that only asks is never called checked, so its questions may say anything.
    let only_asks = parts.iter().all(|part| is_courtesy(&part.text) || part.text.ends_with('?'));
    let (mut rulings, mut admits, mut lead_in) = (Vec::new(), false, String::new());
    let mut open = Vec::new();
    // What a pronoun would refer to, and the sentence that is nearest to that.
    let mut subject: (String, Option<usize>) = (question.to_string(), None);

    for (at, part) in parts.iter().enumerate() {
        let is_listed = |it: &Part| matches!(it.kind, Kind::Item | Kind::Row(_) | Kind::Code);
        // A lead-in is for the part after it, or for each item of the list after it.
        if !is_listed(part) && at > 0 && !leads_in(&parts[at - 1]) {
            lead_in.clear();
        }
        let own = format!("{lead_in}{}", part.text);
        if only_asks || is_courtesy(&own) {
            rulings.push((Verdict::NoClaim, Vec::new()));
        } else if leads_in(part) && at + 1 < parts.len() {
            // A row already has its header's words.
            if !matches!(parts[at + 1].kind, Kind::Row(_)) {
                lead_in = own + if part.text.ends_with([':', '?']) { " " } else { ": " };
            }
            rulings.push((Verdict::NoClaim, Vec::new()));
        } else if let Some(admission) = ADMITS.find(&typed(&own)) {
            let says_more = GOES_ON.is_match(&typed(&own)[admission.end()..]);
            admits |= !says_more;
            rulings
                .push((if says_more { Verdict::NotFound } else { Verdict::NoClaim }, Vec::new()));
        } else {
            let refers_back = PRONOUN.is_match(&part.text);
            let is_fragment = own.split_whitespace().count() <= MAX_FRAGMENT_WORDS;
            // "It lasts two years" means nothing without its subject, nor "Yes" without its question.
            let before = match subject.1 {
                by if refers_back && by.is_none_or(|by| part.may_rest_on(&sentences[by])) => {
                    &subject.0
                }
                _ if is_fragment || YES_OR_NO.is_match(&own) => *question,
                _ => "",
            };
            let claim = format!("{before} {own}").trim().to_owned();
            let nearest = nearest::to(&claim, sentences, |sentence| part.may_rest_on(sentence));
            if !refers_back {
                subject = (claim.clone(), nearest.first().copied());
            }
            if !nearest.is_empty() && knows_its_names(part, sentences) {
                open.push(Open::new(claim, at, nearest, sentences));
            }
            rulings.push((Verdict::NotFound, Vec::new()));
        }
    }
    let fit = match (admits, rulings.iter().all(|(verdict, _)| *verdict == Verdict::NoClaim)) {
        (true, true)
            if !question.is_empty() && relevance::best_text(question, sentences).is_some() =>
        {
            Fit::Missed
        }
        (true, true) => Fit::Admits,
        _ => Fit::Unknown,
    };
    (Rulings { parts: rulings, fit }, open)
}

/// "The warranty covers:" claims nothing alone, and nor does "limescale" under it.
fn leads_in(part: &Part) -> bool {
    part.kind == Kind::Heading || part.text.ends_with([':', '?'])
}

/// Code may put a page's names together in a new way, but it may not bring names of its own.
fn knows_its_names(part: &Part, all: &[Sentence]) -> bool {
    let code = String::from_iter(CODE.find_iter(&part.written).map(|code| code.as_str()));
    let names = nearest::stems(if part.kind == Kind::Code { &part.text } else { &code });
    names.iter().all(|name| all.iter().any(|it| part.may_rest_on(it) && it.stems.contains(name)))
}

impl Open {
    fn new(claim: String, part: usize, nearest: Vec<usize>, all: &[Sentence]) -> Self {
        let mut ranked = Vec::from_iter(nearest.into_iter().zip(0..));
        ranked.sort();
        let read = |(at, rank): (usize, _)| (at, Sentence { rank, ..all[at].clone() });
        let (places, read) = ranked.into_iter().map(read).unzip();
        Self { claim, read, part, places }
    }

    pub fn enter(&self, ruling: Ruling, rulings: &mut Rulings) {
        let (verdict, at) = match ruling {
            Ruling::Supported(at) => (Verdict::Supported, at),
            Ruling::Contradicted(at) => (Verdict::Contradicted, at),
            Ruling::NotFound => return,
        };
        rulings.parts[self.part] = (verdict, Vec::from_iter(self.places.get(at).copied()));
    }
}
