//! Lesson 5's command line, around the program in `../main.rs`.

mod by_hand;
mod flags;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;
mod show;

use std::process::ExitCode;

use agent_citations::Checked;
use agent_loop::Agent;

async fn run(flags: flags::Flags) -> anyhow::Result<()> {
    let documents = flags.open().await?;
    let tools = program::tools(documents.clone());
    if flags.by_hand.given() {
        return flags.by_hand.run(tools, &*documents, &flags.model).await;
    }

    let (model, judge) = agent_cli_answers::model_and_judge(&flags.model, fixtures::CITED_SCRIPT)?;
    let agent = match agent_cli_answers::recipe(&flags.model)? {
        // The local model is too small to search, answer and cite at once. See lesson 11.
        small if small.plain_prompt => {
            small.with_check(Agent::new(model, &small.instructions, tools), judge)
        }
        _ => program::agent(model, judge, tools),
    };
    let agent = agent.with_budget(flags.model.budget()).with_observer(flags.model.observer());

    let mut run = flags.conversation(&agent)?;
    agent.say(&mut run, &flags.question()?).await?;
    show::outcome(&Checked::from(run), &flags.model)
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
