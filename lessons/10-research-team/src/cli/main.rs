//! Lesson 10's command line, around the program in `../main.rs`.

mod compare;
mod flags;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;
mod show;

use std::process::ExitCode;

use agent_citations::{Checked, Evidence};

use crate::program::team;

async fn run(flags: flags::Flags) -> anyhow::Result<()> {
    let documents = flags.open().await?;
    let (model, judge) = agent_cli_answers::model_and_judge(&flags.model, fixtures::TEAM_SCRIPT)?;
    let budget = flags.model.budget();

    let researcher = team::researcher(model.clone(), &Evidence::new(documents)).with_budget(budget);
    let research = team::research(researcher.clone(), budget);
    if flags.tools.given() {
        return flags.tools.run([research]).await;
    }

    let lead = program::agent(model, judge.clone(), research, budget)
        .with_observer(flags.model.observer());
    if flags.compare {
        return compare::run(researcher, &lead, judge, &flags).await;
    }

    let run = lead.run(&flags.question()?).await?;

    show::outcome(&Checked::from(run), &flags.model)
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
