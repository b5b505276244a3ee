//! [`EntailmentJudge`]: a model that only scores how well one text follows from another.

use std::sync::Arc;

use agent_loop::{Error, Turn};
use futures::future::try_join_all;

use crate::{
    Answer, Fit, Judge, Ruling, Rulings, Sentence, Verdict, nearest, one_by_one, relevance,
};

type Failure = Box<dyn std::error::Error + Send + Sync>;
type Chances = dyn Fn(&str, &str) -> Result<[f32; 3], Failure> + Send + Sync;

const ENTAILS: usize = 0;
const CONTRADICTS: usize = 2;
const LIKELY: f32 = 0.5;
/// The model reads this many of the nearest sentences. More of them make it wrong more often.
const READ_TOGETHER: usize = 6;
/// How many sentences are tried alone, to find the one that decides.
const TRIED_ALONE: usize = 3;
/// How many of an answer's claims are read as one batch. Each needs its own memory meanwhile.
const BATCH: usize = 16;

/// A judge made from an entailment model, also called natural language inference (NLI). Such a
/// model writes no text and follows no instructions. It costs no tokens.
#[derive(Clone)]
pub struct EntailmentJudge(Arc<Chances>);

impl EntailmentJudge {
    /// `chances(text, claim)` gives the chances that the text entails the claim, leaves it open
    /// and contradicts it, as `agent_local::Entailment::chances` does. It may block, and it is
    /// called for several claims at once.
    pub fn new<E: Into<Failure>>(
        chances: impl Fn(&str, &str) -> Result<[f32; 3], E> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(move |text, claim| chances(text, claim).map_err(Into::into)))
    }

    /// Has the model rule on a thread that may block.
    async fn ruling(
        &self,
        claim: &str,
        sentences: &[Sentence],
        is_in_run: bool,
    ) -> Result<Ruling, Error> {
        let (judge, claim, sentences) = (self.clone(), claim.to_owned(), sentences.to_vec());
        let ruling = tokio::task::spawn_blocking(move || judge.rule(&claim, &sentences, is_in_run));
        ruling.await.map_err(Error::hook)?.map_err(Error::hook)
    }

    fn rule(
        &self,
        claim: &str,
        sentences: &[Sentence],
        is_in_run: bool,
    ) -> Result<Ruling, Failure> {
        if is_bare_name(claim) {
            return Ok(Ruling::NotFound);
        }
        let read = sentences.iter().filter(|sentence| sentence.rank < READ_TOGETHER);
        let text = Vec::from_iter(read.map(|sentence| sentence.text.as_str())).join(" ");
        let chances = (self.0)(&text, claim)?;
        Ok(if chances[ENTAILS] > threshold(claim, &text, is_in_run).max(chances[CONTRADICTS]) {
            Ruling::Supported(self.deciding(ENTAILS, claim, sentences)?)
        } else if chances[CONTRADICTS] > LIKELY {
            Ruling::Contradicted(self.deciding(CONTRADICTS, claim, sentences)?)
        } else {
            Ruling::NotFound
        })
    }

    /// The first of the nearest sentences that gives the same result alone, or else the nearest.
    fn deciding(
        &self,
        result: usize,
        claim: &str,
        sentences: &[Sentence],
    ) -> Result<usize, Failure> {
        let mut ranked = Vec::from_iter(0..sentences.len());
        ranked.sort_by_key(|&at| sentences[at].rank);
        for &at in ranked.iter().take(TRIED_ALONE) {
            if (self.0)(&sentences[at].text, claim)?[result] > LIKELY {
                return Ok(at);
            }
        }
        Ok(ranked[0])
    }
}

/// Whether a claim is a question and a name, as in "Who won? Ann Lee". The model learned from
/// statements, and it accepts nearly any name of the page in that place.
fn is_bare_name(claim: &str) -> bool {
    let Some((_, reply)) = claim.rsplit_once("? ") else { return false };
    let is_name = |word: &str| word.starts_with(char::is_uppercase);
    reply.split(' ').all(is_name) && !matches!(reply.trim_end_matches(['.', '!']), "Yes" | "No")
}

/// How sure the model must be. `docs/answers.md` says how these numbers were chosen.
fn threshold(claim: &str, text: &str, is_in_run: bool) -> f32 {
    let (mut words, known) = (nearest::stems(claim), nearest::stems(text));
    words.retain(|word| nearest::is_telling(word));
    let missing: Vec<&String> = words.difference(&known).collect();
    if words.len() > 8 && !is_in_run {
        // It is seldom sure of a person's long claim, so the bar is the share of words that the text
        // lacks. An agent's true claims keep close to their page, and need no such allowance.
        (missing.len() as f32 / words.len() as f32).clamp(0.2, 0.9)
    } else if words.len() <= 8 && missing.iter().any(|word| word.starts_with(char::is_numeric)) {
        // It rejects a wrong number firmly, but hesitates over a right one in another unit.
        0.6
    } else {
        0.9
    }
}

#[async_trait::async_trait]
impl Judge for EntailmentJudge {
    async fn judge(
        &self,
        claim: &str,
        sentences: &[Sentence],
        turn: Option<&mut Turn<'_>>,
    ) -> Result<Ruling, Error> {
        self.ruling(claim, sentences, turn.is_some()).await
    }

    /// Shared words can show that an answer is about something else, but not that it is an answer.
    async fn judge_answer(
        &self,
        answer: &Answer<'_>,
        turn: Option<&mut Turn<'_>>,
    ) -> Result<Rulings, Error> {
        let (is_in_run, (mut rulings, claims)) = (turn.is_some(), one_by_one::prepare(answer));
        for batch in claims.chunks(BATCH) {
            let found = batch.iter().map(|open| self.ruling(&open.claim, &open.read, is_in_run));
            for (open, ruling) in batch.iter().zip(try_join_all(found).await?) {
                open.enter(ruling, &mut rulings);
            }
        }
        let is_supported =
            |(verdict, _): &(_, _)| matches!(verdict, Verdict::Supported | Verdict::NoClaim);
        if rulings.fit == Fit::Unknown
            && rulings.parts.iter().all(is_supported)
            && !relevance::bears_on_question(answer, &rulings)
        {
            rulings.fit = Fit::Unrelated;
        }
        Ok(rulings)
    }
}
