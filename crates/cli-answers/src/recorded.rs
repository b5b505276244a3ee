//! Puts the entailment model's rulings in a recording, so that `--replay` needs no model.

use agent_citations::{Answer, EntailmentJudge, Judge, Ruling, Rulings, Sentence};
use agent_loop::{Error, Model, Reply, Turn, Usage, async_trait};
use agent_tools::http::Http;

pub(crate) struct Recorded {
    pub judge: EntailmentJudge,
    pub recorder: Http,
}

#[async_trait]
impl Judge for Recorded {
    /// A recording holds chat replies, so the rulings are written down as a chat judge's would be.
    async fn judge_answer(
        &self,
        answer: &Answer<'_>,
        turn: Option<&mut Turn<'_>>,
    ) -> Result<Rulings, Error> {
        let rulings = self.judge.judge_answer(answer, turn).await?;
        let mut reply = Reply::text(rulings.to_string());
        reply.usage = Some(Usage::new(0, 0));
        let speaker = Model::from_fn(move |_| Ok(reply.clone())).recorded_by(&self.recorder);
        speaker.judge_answer(answer, None).await.map(|_| rulings)
    }

    async fn judge(
        &self,
        claim: &str,
        sentences: &[Sentence],
        turn: Option<&mut Turn<'_>>,
    ) -> Result<Ruling, Error> {
        self.judge.judge(claim, sentences, turn).await
    }
}
