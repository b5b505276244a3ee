//! [`Judge`]: whoever decides whether some sentences support a claim.

use std::sync::Arc;

use agent_loop::{Error, Turn};

/// Decides whether a page supports a claim, which code cannot do.
///
/// Any chat [`Model`](agent_loop::Model) is a judge, and so is an
/// [`EntailmentJudge`](crate::EntailmentJudge).
#[async_trait::async_trait]
pub trait Judge: Send + Sync {
    /// Rules on `claim` from `sentences` alone. There is at least one, and they are in their pages'
    /// order. In a run there is a `turn`, whose budget pays for any request.
    async fn judge(
        &self,
        claim: &str,
        sentences: &[Sentence],
        turn: Option<&mut Turn<'_>>,
    ) -> Result<Ruling, Error>;
}

/// A sentence of a page that was read.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sentence {
    /// Its page's title.
    pub page: String,
    /// Its page's address or path.
    pub source: String,
    /// Its words, without markup.
    pub text: String,
    /// 0 for the sentence that has most of the claim's words, 1 for the next, and so on.
    pub rank: usize,
}

/// What a judge decides. It names the deciding sentence by its index, and so cannot invent one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ruling {
    /// The sentences support all of the claim, and this one most.
    Supported(usize),
    /// This sentence says otherwise.
    Contradicted(usize),
    /// They do not say, or they support only a part of it.
    NotFound,
}

#[async_trait::async_trait]
impl<J: Judge + ?Sized> Judge for Arc<J> {
    async fn judge(
        &self,
        claim: &str,
        sentences: &[Sentence],
        turn: Option<&mut Turn<'_>>,
    ) -> Result<Ruling, Error> {
        J::judge(self, claim, sentences, turn).await
    }
}

/// The indexes of `sentences`, by rank.
pub(crate) fn by_rank(sentences: &[Sentence]) -> Vec<usize> {
    let mut indexes = Vec::from_iter(0..sentences.len());
    indexes.sort_by_key(|&at| sentences[at].rank);
    indexes
}
