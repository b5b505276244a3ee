//! An answer to exercise 14 that keeps every rule.

use agent_loop::{Agent, Runs};
use anyhow::{Context, Result};
use checks::{Response, count_messages};

async fn receive(agent: &Agent, runs: &Runs, position: usize, text: &str) -> Result<Response> {
    let mut run = runs.open(agent, "conversation").await?;
    let count = count_messages(&run);
    if position == count + 1 && (count == 0 || run.answer().is_some()) {
        agent.say(&mut run, text).await?;
    } else if position == count && text == run.question() {
        agent.resume(&mut run).await?;
    } else {
        return Ok(Response::Conflict);
    }
    Ok(Response::Answer(run.answer().context("the turn ended with no answer")?.into()))
}

mod checks;
