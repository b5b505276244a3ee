//! Ask, check, and give the model one chance to put it right.

use agent_loop::{Agent, Error, Run};

use crate::{Evidence, Problem, Verified, check};

/// Instructions that describe the answer that [`check()`] accepts.
pub const INSTRUCTIONS: &str = "Answer briefly, and only from the documents that your tools return. \
    After each claim, cite its page by the title in square brackets, as the tool shows it: [Title]. \
    Copy numbers exactly, and use quotation marks only for a page's exact words. \
    If the documents hold no answer, reply with only this sentence: The documents do not say.";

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
}

/// Runs an `agent` that has the tools of `evidence`. Both attempts come out of one budget.
pub async fn ask(agent: &Agent, evidence: &Evidence, question: &str) -> Result<Checked, Error> {
    let judge = |run: &Run| check(run.answer().unwrap_or_default(), &evidence.read_in(run));

    let mut run = agent.run(question).await?;
    let mut sent_back = None;
    if let (Some(answer), Err(problems)) = (run.answer(), judge(&run)) {
        let reasons: Vec<String> = problems.iter().map(ToString::to_string).collect();
        let feedback =
            format!("Your answer failed its checks. {} Answer again.", reasons.join(" "));
        sent_back = Some((answer.to_owned(), problems));
        run = agent.follow_up(run, &feedback).await?;
    }
    Ok(Checked { verdict: judge(&run), sent_back, run })
}
