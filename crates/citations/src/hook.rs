//! [`Citations`]: the check, as a hook.

use std::sync::Arc;

use agent_loop::{Error, Flow, Hook, Message, Run, Turn};
use agent_tools::Passage;
use serde::{Deserialize, Serialize};

use crate::{ADMISSION, Findings, Judge, MustSearch, Problem, Verified, check::Check, evidence};

/// The name under which a run keeps its [`Attempts`].
const KEPT_AS: &str = "citations";

/// A hook that accepts an answer only if the pages that were read support each claim in it.
///
/// An answer that fails goes back to the model once. After a second failure the turn ends with
/// [`Stop::Blocked`](agent_loop::Stop::Blocked) and no answer. [`Checked`](crate::Checked) has the details.
#[derive(Clone)]
pub struct Citations {
    judge: Arc<dyn Judge>,
    search: MustSearch,
    pub(crate) finds_source: bool,
}

/// What the check found in the answers of one turn.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Attempts {
    turn: usize,
    pub sent_back: Option<Findings>,
    pub last: Option<Findings>,
}

impl Citations {
    /// The check, with this judge. A clone of the agent's own model will do.
    pub fn new(judge: impl Judge + 'static) -> Self {
        Self { judge: Arc::new(judge), search: MustSearch::default(), finds_source: true }
    }

    /// Names the agent's search tool, if it is not [`SEARCH`](crate::SEARCH).
    pub fn with_search(self, search: MustSearch) -> Self {
        Self { search, ..self }
    }

    async fn check(&self, turn: &mut Turn<'_>, answer: &str) -> Findings {
        let (question, read): (String, Vec<Passage>) =
            (turn.question().into(), evidence::passages(turn.run().calls()));
        let (judge, finds_source) = (Some(&*self.judge), self.finds_source);
        Check { judge, finds_source, question: &question, read: &read }
            .run(answer, Some(turn))
            .await
    }
}

#[async_trait::async_trait]
impl Hook for Citations {
    async fn before_request(
        &self,
        turn: &mut Turn<'_>,
        messages: &mut Vec<Message>,
    ) -> Result<Flow, Error> {
        self.search.before_request(turn, messages).await
    }

    async fn before_answer(&self, turn: &mut Turn<'_>, answer: &mut String) -> Result<Flow, Error> {
        let mut attempts = Attempts::of(turn.run());
        let mut found = self.check(turn, answer).await;
        if found.admits && !self.search.was_made(turn.run()) {
            found.problems.push(Problem::NotSearched);
        } else if found.admits && attempts.sent_back.is_some() {
            // It had an answer a moment ago, so its word that there is none proves nothing.
            found.problems.push(Problem::GaveUp);
        }
        let is_judges_fault = found.problems.iter().any(|it| matches!(it, Problem::JudgeFailed(_)));

        let flow = if found.problems.is_empty() {
            found.answer = accepted(&found);
            answer.clone_from(&found.answer);
            attempts.last = Some(found);
            Flow::Pass
        } else if is_judges_fault || attempts.sent_back.is_some() {
            attempts.last = Some(found);
            Flow::End("no answer could be confirmed".into())
        } else if let Some(search_first) = self.search.insist(turn) {
            search_first
        } else {
            let reason = feedback(&found.problems);
            attempts.sent_back = Some(found);
            Flow::SendBack(reason)
        };
        turn.keep(KEPT_AS, &attempts)?;
        Ok(flow)
    }
}

impl Attempts {
    /// Those of the latest turn.
    pub fn of(run: &Run) -> Self {
        let turn = run.turn_start();
        let kept = run.kept::<Self>(KEPT_AS).filter(|kept| kept.turn == turn);
        kept.unwrap_or(Self { turn, ..Self::default() })
    }
}

/// It does not mention giving up. A model that is offered that way out takes it.
fn feedback(problems: &[Problem]) -> String {
    let list: String = problems.iter().map(|problem| format!("- {problem}\n")).collect();
    format!("Your answer failed its check.\n{list}Answer again, with only what the pages say.")
}

/// The answer, followed by any source that the judge found and the model did not name.
fn accepted(found: &Findings) -> String {
    if found.verdict() == Ok(Verified::Admitted) {
        return ADMISSION.into();
    }
    let mut answer = found.answer.clone();
    for page in found.claims.iter().filter_map(|claim| claim.page.as_ref().filter(|_| !claim.cited))
    {
        if !answer.contains(&format!("[{page}]")) {
            answer += &format!("\n[{page}]");
        }
    }
    answer
}
