//! Lesson 5: an agent that answers from documents, and a check of each claim that it makes.

mod args;
mod by_hand;
mod no_promises;

use std::{process::ExitCode, sync::Arc};

use agent_citations::{Checked, Citations, INSTRUCTIONS, PlainPrompt, Recipe, SEARCH};
use agent_cli::say;
use agent_cli_answers::{model_and_judge, show};
use agent_loop::{Agent, ToolChoice};
use fixtures::CITED_SCRIPT;
use no_promises::NoPromises;

async fn run(args: args::Args) -> anyhow::Result<()> {
    let (flags, library) = (&args.flags, Arc::new(args.library().await?));
    // Lesson 3's two tools. A search returns three passages.
    let tools = Recipe::default().evidence(library.clone()).tools();
    if args.tools.given() {
        return args.tools.run(tools).await;
    } else if let Some(answer) = &args.check {
        return by_hand::check_answer(answer, &args.read, &*library, flags).await;
    }

    let (model, judge) = model_and_judge(flags, CITED_SCRIPT)?;
    let mut agent = Agent::new(model, INSTRUCTIONS, tools)
        .with_tool_choice(ToolChoice::Tool(SEARCH.into()))
        .with_hook(NoPromises)
        .with_hook(Citations::new(judge));
    if flags.is_local()? {
        // The local model needs a simpler request. Lesson 11 shows why.
        agent = agent.with_hook(PlainPrompt);
    }

    let (agent, question) = (flags.apply(agent), args.question()?);
    let mut run = args.conversation(&agent).await?;
    agent.say(&mut run, &question).await?;

    show::report(flags, &Checked::from(run), |findings| {
        say!("Question: {question}\n");
        show::answer(findings);
        show::sources_and_sentences(findings);
    })
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
