//! Puts the entailment model's rulings in a recording, so that `--replay` needs no model.

use std::sync::atomic::{AtomicUsize, Ordering};

use agent_citations::{EntailmentJudge, Judge, Ruling, Sentence};
use agent_loop::{Error, Model, Reply, Turn, Usage, async_trait};
use agent_tools::http::Http;

pub(crate) struct Recorded {
    pub judge: EntailmentJudge,
    pub recorder: Http,
}

/// A recording holds chat replies, so each ruling is written down as a chat judge would say it.
#[async_trait]
impl Judge for Recorded {
    async fn judge(
        &self,
        claim: &str,
        sentences: &[Sentence],
        turn: Option<&mut Turn<'_>>,
    ) -> Result<Ruling, Error> {
        let replies = match self.judge.judge(claim, sentences, turn).await? {
            Ruling::Supported(at) => vec![format!("yes {}", at + 1)],
            Ruling::Contradicted(at) => vec!["no".into(), format!("yes {}", at + 1)],
            Ruling::NotFound => vec!["no".into(); 2],
        };
        let asked = AtomicUsize::new(0);
        let speaker = Model::from_fn(move |_| {
            let mut reply = Reply::text(&replies[asked.fetch_add(1, Ordering::Relaxed)]);
            reply.usage = Some(Usage::new(0, 0));
            Ok(reply)
        });
        speaker.recorded_by(&self.recorder).judge(claim, sentences, None).await
    }
}
