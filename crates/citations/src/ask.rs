//! Ask, check, and give the model one chance to put it right.

use agent_loop::{Agent, Error, Run, Stop, ToolChoice};
use agent_tools::Documents;
use serde_json::{Value, json};

use crate::{Evidence, Problem, Recipe, Verified, check, source::source_of};

const WAY_OUT: &str = "If no page answers the question, reply with exactly this sentence: \
    \"The documents do not say.\"";

/// A run, and what the checks made of its answer.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Checked {
    /// The whole run, with any second attempt.
    pub run: Run,
    /// The first answer and its problems, if it was sent back.
    pub sent_back: Option<(String, Vec<Problem>)>,
    /// The verdict on the last answer.
    pub verdict: Result<Verified, Vec<Problem>>,
    /// Whether the last answer's citation was added by code, since the model wrote none.
    pub source_was_found: bool,
}

impl Checked {
    /// The verdict for a program to read: `verified`, `sources` and `problems`. An answer that
    /// failed also has `"stop": "unverified"`, to use in place of the run's [`Stop::code`].
    pub fn verdict_json(&self) -> Value {
        let mut fields = json!({"verified": self.verdict.is_ok(), "sources": [], "problems": []});
        match &self.verdict {
            Ok(Verified::Cited(sources)) => {
                let sources =
                    sources.iter().map(|(title, source)| json!({"title": title, "source": source}));
                fields["sources"] = sources.collect();
            }
            Err(problems) if self.run.answer().is_some() => {
                fields["stop"] = "unverified".into();
                fields["problems"] = problems.iter().map(ToString::to_string).collect();
            }
            _ => {}
        }
        fields
    }
}

/// [`Recipe::ask`] with the [plain](Recipe::plain) recipe, which leaves everything to the model.
pub async fn ask(agent: &Agent, evidence: &Evidence, question: &str) -> Result<Checked, Error> {
    Recipe::plain().ask(agent, evidence, question).await
}

impl Recipe {
    /// Runs an `agent` that has the tools of `evidence`. Both attempts come out of one budget.
    pub async fn ask(
        &self,
        agent: &Agent,
        evidence: &Evidence,
        question: &str,
    ) -> Result<Checked, Error> {
        let mut agent = agent.clone();
        if self.must_search {
            agent = agent.with_tool_choice(first_call(evidence, question).await);
        }
        let first = self.judge(agent.run(question).await?, evidence, question);
        let (Some(answer), Err(problems)) = (first.run.answer(), &first.verdict) else {
            return Ok(first);
        };

        let sent_back = Some((answer.to_owned(), problems.clone()));
        let reasons: Vec<String> = problems.iter().map(ToString::to_string).collect();
        let mut feedback =
            format!("Your answer failed its checks. {} Answer again.", reasons.join(" "));
        if self.steers_retry {
            // Left to itself, a small model repeats its search, and then its answer.
            agent = agent.with_tool_choice(ToolChoice::None);
            feedback = format!("{feedback} {WAY_OUT}");
        }
        let second = agent.follow_up(first.run, &feedback).await?;
        Ok(Checked { sent_back, ..self.judge(second, evidence, question) })
    }

    /// A source that code finds goes through the same checks as one that the model names.
    fn judge(&self, mut run: Run, evidence: &Evidence, question: &str) -> Checked {
        let (answer, read) = (run.answer().unwrap_or_default(), evidence.read_in(&run));
        let mut verdict = check(answer, &read);
        let is_wanted = self.finds_source && verdict == Err(vec![Problem::NoCitation]);
        let source = is_wanted.then(|| source_of(answer, question, &read)).flatten();
        if let Some(source) = source {
            let cited = format!("{answer}\n[{}]", source.title);
            verdict = check(&cited, &read);
            run.stop = Stop::Answered(cited);
        }
        Checked { run, sent_back: None, verdict, source_was_found: source.is_some() }
    }
}

/// The page tool needs a title, so it is a choice only if the question has one in it.
async fn first_call(evidence: &Evidence, question: &str) -> ToolChoice {
    // If the store has failed, the search will say so.
    let titles = evidence.titles().await.unwrap_or_default();
    if titles.iter().any(|title| question.contains(title)) {
        return ToolChoice::Required;
    }
    let [search, _] = evidence.tools();
    ToolChoice::Tool(search.name().into())
}
