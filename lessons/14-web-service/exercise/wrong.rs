//! A plausible answer to exercise 14. It knows a repeat by its words, so nobody can say "Yes." twice.

use agent_loop::{Agent, Runs};
use anyhow::{Context, Result};
use checks::{Response, count_messages};

async fn receive(agent: &Agent, runs: &Runs, position: usize, text: &str) -> Result<Response> {
    let mut run = runs.open(agent, "conversation").await?;
    if text == run.question() {
        agent.resume(&mut run).await?;
    } else if position == count_messages(&run) + 1 {
        agent.say(&mut run, text).await?;
    } else {
        return Ok(Response::Conflict);
    }
    Ok(Response::Answer(run.answer().context("the turn ended with no answer")?.into()))
}

mod checks;
