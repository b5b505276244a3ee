//! [`Checked`]: a run, and what the check made of its latest turn.

use agent_loop::Run;
use agent_tools::Passage;
use serde_json::{Value, json};

use crate::{Findings, Problem, Verified, evidence, hook::Attempts};

/// A run, and what [`Citations`](crate::Citations) made of its latest turn.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Checked {
    /// The whole run, with any second attempt.
    pub run: Run,
    /// The first answer and its problems, if it was sent back.
    pub sent_back: Option<(String, Vec<Problem>)>,
    /// The last answer, claim by claim. There is none if the turn stopped before it had one.
    pub findings: Option<Findings>,
    /// The verdict on the last answer. With no last answer, it is an error with no problem in it.
    pub verdict: Result<Verified, Vec<Problem>>,
}

impl From<Run> for Checked {
    fn from(run: Run) -> Self {
        let Attempts { sent_back, last, .. } = Attempts::of(&run);
        // A later hook may have changed or refused an answer that passed.
        let findings =
            last.filter(|it| !it.problems.is_empty() || run.answer() == Some(&it.answer));
        let verdict = findings.as_ref().map_or(Err(Vec::new()), Findings::verdict);
        Self { sent_back: sent_back.map(|it| (it.answer, it.problems)), findings, verdict, run }
    }
}

impl Checked {
    /// What this turn's tools found, best first. Show it when no answer could be confirmed.
    pub fn nearest_passages(&self) -> Vec<Passage> {
        evidence::passages(self.run.calls_this_turn())
    }

    /// [`Findings::to_json`]. For an answer that failed, it adds `passages` and
    /// `"stop": "unverified"`, to use in place of the run's [`Stop::code`](agent_loop::Stop::code).
    pub fn verdict_json(&self) -> Value {
        let Some(findings) = &self.findings else {
            return json!({"verified": false, "claims": [], "sources": [], "problems": []});
        };
        let mut fields = findings.to_json();
        if self.verdict.is_err() {
            fields["stop"] = "unverified".into();
            fields["passages"] = json!(self.nearest_passages());
        }
        fields
    }
}
