//! [`Judge`]: whoever decides whether some sentences support an answer.

use std::sync::Arc;

use agent_loop::{Error, Turn};

use crate::{Answer, Fit, Verdict, nearest::Stems, one_by_one};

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

    /// Rules on a whole answer. Unless you write this too, the answer is read as English, each claim
    /// goes to [`Judge::judge`], and nothing is known of whether it answers the question.
    async fn judge_answer(
        &self,
        answer: &Answer<'_>,
        turn: Option<&mut Turn<'_>>,
    ) -> Result<Rulings, Error> {
        one_by_one::judge(self, answer, turn).await
    }
}

/// A sentence of a page that was read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sentence {
    /// Its page's title.
    pub page: String,
    /// Its page's address or path.
    pub source: String,
    /// Its words, without markup.
    pub text: String,
    /// In [`Judge::judge`], 0 for the sentence that has most of the claim's words, and so on.
    pub rank: usize,
    pub(crate) page_at: usize,
    pub(crate) stems: Stems,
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

/// What a judge decides of a whole answer. It prints as a chat judge would write it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rulings {
    /// For each part, its verdict and the indexes of the sentences that decide it.
    pub parts: Vec<(Verdict, Vec<usize>)>,
    /// Whether it answers the question.
    pub fit: Fit,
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

    async fn judge_answer(
        &self,
        answer: &Answer<'_>,
        turn: Option<&mut Turn<'_>>,
    ) -> Result<Rulings, Error> {
        J::judge_answer(self, answer, turn).await
    }
}
