//! [`Judge`]: whoever decides whether some sentences support an answer.

use std::sync::Arc;

use agent_loop::{Error, Turn};

use crate::{Answer, Ruling, Rulings, Sentence, one_by_one};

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
        mut turn: Option<&mut Turn<'_>>,
    ) -> Result<Rulings, Error> {
        let (mut rulings, claims) = one_by_one::prepare(answer);
        for open in claims {
            let ruling = self.judge(&open.claim, &open.read, turn.as_deref_mut()).await?;
            open.enter(ruling, &mut rulings);
        }
        Ok(rulings)
    }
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
