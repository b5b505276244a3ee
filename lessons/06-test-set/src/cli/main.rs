//! Lesson 6's command line, around the program in `../main.rs`.

mod beir;
mod calls;
mod cases;
mod claims;
mod commands;
mod flags;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;
mod retrieval;
mod scoreboard;

use std::process::ExitCode;

use crate::scoreboard::Scoreboard;

async fn run(mut flags: flags::Flags) -> anyhow::Result<()> {
    if let Some(command) = flags.command.take() {
        return command.run().await;
    }
    let (documents, recipe) = flags.open().await?;

    let tools = recipe.evidence(documents.clone()).tools();
    if flags.tools.given() {
        return flags.tools.run(tools).await;
    }

    let cases = flags.chosen_cases(&documents).await?;
    let mut scoreboard = Scoreboard::new(&flags, &cases)?;

    let (model, judge) = agent_cli_answers::model_and_judge(&flags.model, &flags.script()?)?;
    let agent = program::agent(&recipe, model, judge.clone(), tools)
        .with_budget(flags.model.budget())
        .with_observer(flags.model.observer());

    let finished = async {
        for case in cases.iter().take_while(|_| !agent_cli::output_is_closed()) {
            for _ in 0..flags.runs {
                scoreboard.add(case, program::run_and_grade(&agent, &judge, case).await?)?;
            }
        }
        anyhow::Ok(())
    };
    let finished = finished.await;

    // The totals so far are worth having, even if the model's service has failed.
    scoreboard.print_totals();
    finished?;
    flags.finish(&documents, &scoreboard).await
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
