//! One solution to lesson 5's exercise.

use agent_loop::{Agent, Error};

fn uncited(answer: &str) -> Vec<&str> {
    if answer.trim() == "The documents do not say." {
        return vec![];
    }
    let is_cited = |line: &str| {
        let mut bracketed = line.split('[').skip(1).filter_map(|rest| rest.split_once(']'));
        bracketed.any(|(title, _)| !title.trim().is_empty())
    };
    answer.lines().map(str::trim).filter(|line| !line.is_empty() && !is_cited(line)).collect()
}

async fn ask_strictly(agent: &Agent, question: &str) -> Result<Option<String>, Error> {
    let mut run = agent.run(question).await?;
    let lines = uncited(run.answer().unwrap_or_default());
    if !lines.is_empty() {
        let feedback = format!("Cite a page for these lines, or drop them:\n{}", lines.join("\n"));
        run = agent.follow_up(run, &feedback).await?;
    }
    Ok(run.answer().filter(|answer| uncited(answer).is_empty()).map(str::to_owned))
}

mod checks;
