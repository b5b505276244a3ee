//! [`Citations`]: the check, as a hook.

use std::sync::Arc;

use agent_loop::{Error, Flow, Hook, Message, Run, Turn};
use agent_tools::cut;
use serde::{Deserialize, Serialize};

use crate::{Findings, Judge, MustSearch, Problem, check::Check, evidence};

/// The name under which a run keeps its [`Attempts`].
const KEPT_AS: &str = "citations";
/// How much of each of the last turn's messages the judge reads.
const EARLIER_BYTES: usize = 1_000;

/// A hook that accepts an answer only if the pages that were read support each claim in it.
///
/// An answer that fails goes back to the model once. After a second failure the turn ends with
/// [`Stop::Blocked`](agent_loop::Stop::Blocked) and no answer. [`Checked`](crate::Checked) has the details.
#[derive(Clone)]
pub struct Citations {
    judge: Arc<dyn Judge>,
    search: MustSearch,
    pub(crate) needs_citations: bool,
}

/// What the check found in the answers of one turn.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Attempts {
    turn: usize,
    pub sent_back: Option<Findings>,
    /// How many passages had been read by then.
    #[serde(default)]
    read: usize,
    pub last: Option<Findings>,
}

impl Citations {
    /// The check, with this judge. A clone of the agent's own model will do.
    pub fn new(judge: impl Judge + 'static) -> Self {
        Self { judge: Arc::new(judge), search: MustSearch::default(), needs_citations: false }
    }

    /// Names the agent's search tool, if it is not [`SEARCH`](crate::SEARCH).
    pub fn with_search(self, search: MustSearch) -> Self {
        Self { search, ..self }
    }

    async fn check(&self, turn: &mut Turn<'_>, answer: &str, attempts: &mut Attempts) -> Findings {
        let read = evidence::passages(turn.run().calls());
        let has_read_more = std::mem::replace(&mut attempts.read, read.len()) < read.len();
        // Asked the same again, a judge could only change its mind by chance.
        let is_same = |it: &&Findings| it.answer == answer.trim() && !has_read_more;
        if let Some(same) = attempts.sent_back.as_ref().filter(is_same) {
            return same.clone();
        }
        let (question, earlier) = (&turn.question().to_owned(), &earlier(turn.run()));
        let (judge, needs_citations) = (Some(&*self.judge), self.needs_citations);
        let check = Check { judge, needs_citations, question, earlier, read: &read };
        let mut found = check.run(answer, Some(turn)).await;
        if found.admits && !self.search.was_made(turn.run()) {
            found.problems.push(Problem::NotSearched);
        }
        found
    }
}

#[async_trait::async_trait]
impl Hook for Citations {
    async fn before_step(
        &self,
        turn: &mut Turn<'_>,
        messages: &mut Vec<Message>,
    ) -> Result<Flow, Error> {
        self.search.before_step(turn, messages).await
    }

    async fn before_answer(&self, turn: &mut Turn<'_>, answer: &mut String) -> Result<Flow, Error> {
        let mut attempts = Attempts::of(turn.run());
        let mut found = self.check(turn, answer, &mut attempts).await;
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

/// The end of the last turn, without which "And how do I restore it?" means nothing.
fn earlier(run: &Run) -> String {
    let before = run.messages.iter().take(run.turn_start()).rev();
    let question = before.clone().find(|it| matches!(it, Message::User(_)));
    let answer = before.clone().find(|it| matches!(it, Message::Assistant(..)));
    let said = [question, answer].into_iter().filter_map(|message| message?.text());
    said.map(|text| cut(text, EARLIER_BYTES)).collect::<Vec<_>>().join("\n")
}

fn feedback(problems: &[Problem]) -> String {
    let list: String = problems.iter().map(|problem| format!("- {problem}\n")).collect();
    format!("Your answer failed its check.\n{list}Answer again, with only what the pages say.")
}

/// The answer, followed by any source that the judge found and the model did not name.
fn accepted(found: &Findings) -> String {
    let mut answer = found.answer.clone();
    for (page, ..) in found.claims.iter().filter(|it| !it.cited).flat_map(|it| it.evidence()) {
        if !answer.contains(&format!("[{page}]")) {
            answer += &format!("\n[{page}]");
        }
    }
    answer
}
