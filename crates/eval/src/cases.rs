//! The file of cases.

use std::{collections::HashSet, path::Path};

use agent_loop::{Agent, Run};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, stored};

const MAX_FILE_BYTES: u64 = 16 << 20;

/// A question, and what a good run of it looks like.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Case {
    /// Its name in a report.
    pub id: String,
    /// What the agent is asked.
    pub question: String,
    /// What the user says before that, one turn each. Only the last turn is graded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<String>,
    /// Tools that must be called without error.
    #[serde(default)]
    pub calls: Vec<String>,
    /// Tools that must not even be asked for.
    #[serde(default)]
    pub never_calls: Vec<String>,
    /// Words and numbers that the answer must hold, as [`agent_citations::mentions`] finds them.
    #[serde(default)]
    pub facts: Vec<String>,
    /// Statements that the answer must support, in any words. A judge grades these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub means: Vec<String>,
    /// Values that a typed answer, which is a JSON object, must have. It may have others.
    #[serde(default)]
    pub fields: Map<String, Value>,
    /// The titles of the pages that hold the answer, for measuring retrieval.
    #[serde(default)]
    pub pages: Vec<String>,
    /// Whether the right answer is to admit that there is none.
    #[serde(default)]
    pub unanswerable: bool,
    /// The most tool calls in a good run: 3, if this is left out.
    pub max_calls: Option<usize>,
    /// The most tokens in a good run: 8,000, if this is left out.
    pub max_tokens: Option<u64>,
    /// Anything that your own loop or graders need, such as who is asking.
    #[serde(default)]
    pub extra: Value,
}

#[derive(Deserialize)]
struct File {
    cases: Vec<Case>,
}

impl Case {
    /// The cases in a file.
    pub fn load_all(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let json = agent_tools::read_text(&path, MAX_FILE_BYTES)?;
        parse(&json).map_err(|problem| invalid(path.as_ref().display(), problem))
    }

    /// The cases in JSON text: `{"version": 1, "cases": [...]}`.
    pub fn parse_all(json: &str) -> Result<Vec<Self>, Error> {
        parse(json).map_err(|problem| invalid("the cases", problem))
    }

    /// Puts this case to `agent`, turn by turn, in a new conversation.
    pub async fn put_to(&self, agent: &Agent) -> Result<Run, agent_loop::Error> {
        let mut run = agent.start();
        for text in self.earlier.iter().chain([&self.question]) {
            if let Err(mut error) = agent.say(&mut run, text).await {
                error.run = Some(run.into());
                return Err(error);
            }
        }
        Ok(run)
    }

    fn fault(&self) -> Option<&'static str> {
        if self.question.trim().is_empty() {
            Some("has no question")
        } else if self.earlier.iter().any(|text| text.trim().is_empty()) {
            Some("has a blank earlier turn")
        } else if self.unanswerable && !(self.facts.is_empty() && self.means.is_empty()) {
            Some("is unanswerable, yet it requires facts")
        } else if self.facts.iter().chain(&self.means).any(|fact| fact.trim().is_empty()) {
            Some("has a blank fact")
        } else if self.calls.iter().any(|tool| self.never_calls.contains(tool)) {
            Some("both requires and forbids a tool")
        } else {
            None
        }
    }
}

fn parse(json: &str) -> Result<Vec<Case>, String> {
    let File { cases } = stored::parse(json)?;
    let mut ids = HashSet::new();
    for case in &cases {
        if !ids.insert(&case.id) {
            return Err(format!("two cases have the id {:?}", case.id));
        } else if let Some(fault) = case.fault() {
            return Err(format!("{:?} {fault}", case.id));
        }
    }
    if cases.is_empty() { Err("it has no cases".into()) } else { Ok(cases) }
}

fn invalid(place: impl ToString, problem: String) -> Error {
    let next_step =
        r#"Mend it, after the form {"version": 1, "cases": [{"id": …, "question": …}]}."#;
    Error::invalid(place, problem, next_step)
}
