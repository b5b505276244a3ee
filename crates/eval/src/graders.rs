//! Questions about one run. Each grader passes it, or says why not.

use std::pin::Pin;

use agent_citations::{
    Checked, Judge, Verdict, Verified, judge_claim, mentions, mentions_outside_citations,
};
use agent_loop::{Error, Run};
use agent_tools::Passage;
use serde_json::Value;

use crate::{Case, Ending, Graded};

/// A pass, or the reason for a failure.
pub type Grade = Result<(), String>;
type Grader<T> = Box<dyn Fn(&Case, &T) -> Grading + Send + Sync>;

enum Grading {
    Now(Grade),
    Later(Pin<Box<dyn Future<Output = Grade> + Send>>),
}

/// What came of a case: a [`Run`], and whatever else your graders look at.
pub trait Outcome {
    /// The agent's run.
    fn run(&self) -> &Run;

    /// Whether the answer holds this fact.
    fn says(&self, fact: &str) -> bool {
        let answer = self.run().answer().unwrap_or_default();
        match answer.parse() {
            Ok(json @ Value::Object(_)) => has_in_values(&json, fact),
            _ => mentions(answer, fact),
        }
    }

    /// For an agent whose answers are checked, what its user saw. `is_right` is the case's verdict.
    fn ending(&self, _is_right: bool) -> Option<Ending> {
        None
    }
}

impl Outcome for Run {
    fn run(&self) -> &Run {
        self
    }
}

impl Outcome for Checked {
    fn run(&self) -> &Run {
        &self.run
    }

    fn says(&self, fact: &str) -> bool {
        // An answer that failed its check may still hold the fact. `grounded` reports that failure.
        self.findings.as_ref().is_some_and(|last| mentions_outside_citations(&last.answer, fact))
    }

    fn ending(&self, is_right: bool) -> Option<Ending> {
        Some(match self.verdict {
            Ok(Verified::Cited(_)) if is_right => Ending::Right,
            Ok(Verified::Cited(_)) => Ending::WrongButChecked,
            Ok(Verified::Admitted | Verified::NoClaim) => Ending::Abstained,
            Err(_) => Ending::Flagged,
        })
    }
}

/// Named graders. A run passes only if all of them pass it.
pub struct Graders<T = Run>(Vec<(String, Grader<T>)>);

impl<T: Outcome + 'static> Graders<T> {
    /// For any agent: `answers`, `calls`, `facts` and `cost`.
    ///
    /// They cannot tell how your agent admits ignorance. An `unanswerable` case fails until you add
    /// a grader named `admits`.
    pub fn standard() -> Self {
        Self(Vec::new())
            .with("answers", answers)
            .with("calls", calls)
            .with("facts", facts)
            .with("cost", cost)
    }

    /// Adds a grader, or replaces the one of that name.
    pub fn with(
        self,
        name: &str,
        grader: impl Fn(&Case, &T) -> Grade + Send + Sync + 'static,
    ) -> Self {
        self.add(name, Box::new(move |case, outcome| Grading::Now(grader(case, outcome))))
    }

    /// The same for a grader that has to wait, as for a database or a model. It takes what it needs
    /// from the case and the outcome, and returns a future. Use [`Graders::grade_async`] with it.
    pub fn with_async<F: Future<Output = Grade> + Send + 'static>(
        self,
        name: &str,
        grader: impl Fn(&Case, &T) -> F + Send + Sync + 'static,
    ) -> Self {
        self.add(
            name,
            Box::new(move |case, outcome| Grading::Later(Box::pin(grader(case, outcome)))),
        )
    }

    fn add(mut self, name: &str, grader: Grader<T>) -> Self {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, known)) => *known = grader,
            None => self.0.push((name.into(), grader)),
        }
        self
    }

    /// The graders' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    /// Holds one run against its case. A case with [`means`](Case::means) fails: it needs a judge.
    pub fn grade(&self, case: &Case, outcome: &T) -> Graded {
        let grades = self.0.iter().map(|(_, grader)| match grader(case, outcome) {
            Grading::Now(grade) => grade,
            Grading::Later(_) => Err("this grader is async: use `grade_async`".into()),
        });
        self.finish(case, outcome, grades.collect(), unjudged(case))
    }

    /// The same, for graders of which some are [async](Graders::with_async).
    pub async fn grade_async(&self, case: &Case, outcome: &T) -> Graded {
        self.finish(case, outcome, self.grades(case, outcome).await, unjudged(case))
    }

    /// The same, with one more grader, `means`, which asks `judge` whether the answer supports
    /// each of the case's statements. This is known as LLM as judge. The run does not pay for it.
    pub async fn grade_with(
        &self,
        judge: &dyn Judge,
        case: &Case,
        outcome: &T,
    ) -> Result<Graded, Error> {
        let means = means(judge, case, outcome.run()).await?;
        Ok(self.finish(case, outcome, self.grades(case, outcome).await, means))
    }

    async fn grades(&self, case: &Case, outcome: &T) -> Vec<Grade> {
        let mut grades = Vec::new();
        for (_, grader) in &self.0 {
            grades.push(match grader(case, outcome) {
                Grading::Now(grade) => grade,
                Grading::Later(grade) => grade.await,
            });
        }
        grades
    }

    fn finish(&self, case: &Case, outcome: &T, grades: Vec<Grade>, means: Grade) -> Graded {
        let is_right = !case.unanswerable && means.is_ok() && facts(case, outcome).is_ok();
        let grades = self.names().zip(grades).chain([("means", means)]);
        let mut graded = Graded {
            answer: outcome.run().answer().map(str::to_owned),
            failures: grades
                .filter_map(|(name, grade)| Some((name.into(), grade.err()?)))
                .collect(),
            ending: outcome.ending(is_right),
        };
        if case.unanswerable && !self.names().any(|name| name == "admits") {
            let reason = "the case is unanswerable, and no grader of this name checks that";
            graded.failures.insert("admits".into(), reason.into());
        }
        graded
    }
}

impl Graders<Checked> {
    /// For an agent whose citations are checked: `calls`, `facts`, `grounded`, `admits` and `cost`.
    pub fn cited() -> Self {
        let graders = Self(Vec::new()).with("calls", calls).with("facts", facts);
        graders.with("grounded", grounded).with("admits", admits).with("cost", cost)
    }
}

/// Does the answer support each of the case's statements?
async fn means(judge: &dyn Judge, case: &Case, run: &Run) -> Result<Grade, Error> {
    let body = run.answer().unwrap_or_default().into();
    let answer = [Passage { title: "Answer".into(), source: String::new(), body }];
    for statement in &case.means {
        if judge_claim(statement, &answer, judge).await?.verdict != Verdict::Supported {
            let lacks = format!("the answer does not say that {statement:?}");
            return Ok(answers(case, run).and(Err(lacks)));
        }
    }
    Ok(Ok(()))
}

fn unjudged(case: &Case) -> Grade {
    match case.means[..] {
        [] => Ok(()),
        _ => Err("only a judge can grade this: use `grade_with`".into()),
    }
}

/// Did it end with an answer?
fn answers(_: &Case, outcome: &impl Outcome) -> Grade {
    let run = outcome.run();
    run.answer().map(drop).ok_or_else(|| format!("no answer: {}", run.stop))
}

/// Did it use the right tools in this turn? A sub-agent's calls count too.
fn calls(case: &Case, outcome: &impl Outcome) -> Grade {
    let calls = outcome.run().calls_this_turn();
    let to = |tool: &str| Vec::from_iter(calls.iter().filter(|called| called.call.name == tool));
    let worked = |tool: &str| to(tool).iter().any(|called| called.result.is_ok());
    if let Some(tool) = case.calls.iter().find(|tool| !worked(tool)) {
        Err(format!("it never used {tool}"))
    } else if let Some(tool) = case.never_calls.iter().find(|tool| !to(tool).is_empty()) {
        Err(format!("it asked for {tool}"))
    } else {
        Ok(())
    }
}

/// Does the answer say what it must?
fn facts(case: &Case, outcome: &impl Outcome) -> Grade {
    if let Some(fact) = case.facts.iter().find(|fact| !outcome.says(fact)) {
        return Err(format!("the answer lacks {fact:?}"));
    }
    let answer: Value = outcome.run().answer().unwrap_or_default().parse().unwrap_or_default();
    for (name, wanted) in &case.fields {
        if !answer.is_object() {
            return Err(format!("the answer is no JSON object, so it lacks {name:?}"));
        } else if !fits(&answer[name], wanted) {
            return Err(format!("{name} is {}, not {wanted}", answer[name]));
        }
    }
    Ok(())
}

/// Equal, but for fields that are not asked about, and for `5.0` in place of `5`.
fn fits(actual: &Value, wanted: &Value) -> bool {
    match (actual, wanted) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(name, wanted)| fits(&actual[name], wanted))
        }
        (Value::Array(items), Value::Array(wanted)) => {
            items.len() == wanted.len() && items.iter().zip(wanted).all(|(a, b)| fits(a, b))
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        _ => actual == wanted,
    }
}

/// A field's name is not something that a typed answer says.
fn has_in_values(json: &Value, fact: &str) -> bool {
    match json {
        Value::Object(fields) => fields.values().any(|value| has_in_values(value, fact)),
        Value::Array(items) => items.iter().any(|value| has_in_values(value, fact)),
        Value::String(text) => mentions(text, fact),
        other => mentions(&other.to_string(), fact),
    }
}

/// Do its pages support each of its claims?
fn grounded(_: &Case, checked: &Checked) -> Grade {
    match &checked.verdict {
        Ok(_) => Ok(()),
        Err(_) if checked.findings.is_none() => Err(format!("no answer: {}", checked.run.stop)),
        Err(problems) => {
            Err(problems.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "))
        }
    }
}

/// Does it admit ignorance when it should, and only then?
fn admits(case: &Case, checked: &Checked) -> Grade {
    match (case.unanswerable, checked.verdict == Ok(Verified::Admitted)) {
        (true, false) => Err("the documents hold no answer, and it did not say so".into()),
        (false, true) => Err("the documents hold the answer, and it gave up".into()),
        _ => Ok(()),
    }
}

/// Was it cheap enough?
fn cost(case: &Case, outcome: &impl Outcome) -> Grade {
    let (calls, usage) = (outcome.run().calls_this_turn().len(), outcome.run().this_turn().usage);
    let (max_calls, max_tokens) = (case.max_calls.unwrap_or(3), case.max_tokens.unwrap_or(8_000));
    if calls > max_calls {
        Err(format!("{calls} tool calls, over the limit of {max_calls}"))
    } else if usage.total_tokens > max_tokens {
        Err(format!("{usage}, over the limit of {max_tokens}"))
    } else {
        Ok(())
    }
}
