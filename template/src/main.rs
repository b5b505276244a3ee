//! An agent with one tool. Replace the shop with your own subject.

use std::process::ExitCode;

use agent_kit::cli::{self, Flags, ToolFlags};
use agent_kit::prelude::*;

const INSTRUCTIONS: &str =
    "You help the customers of a bicycle shop. Look up orders, and never guess.";

/// Look up an order.
#[tool]
fn find_order(
    /// The order's number.
    order: u32,
) -> String {
    match order {
        17 => "Order 17: a helmet, delivered.".into(),
        18 => "Order 18: chain wax, on its way.".into(),
        _ => format!("There is no order {order}."),
    }
}

fn tools() -> Toolbox {
    // A tool with `#[tool(action)]` runs only once you have typed yes.
    Toolbox::from([find_order()]).with_async_approver(cli::ask_approval)
}

/// Stands in for a model when no flag chooses one. It knows only this question.
const SCRIPT: &str = r#"{"version": 1, "kind": "scripted", "exchanges": [
    {"expect": {"question": "Where is order 18?", "results": []},
     "reply": {"choices": [{"message": {"tool_calls": [
        {"function": {"name": "find_order", "arguments": {"order": 18}}}]}}]}},
    {"expect": {"question": "Where is order 18?", "results": ["chain wax, on its way"]},
     "reply": {"choices": [{"message": {"content": "Your chain wax is on its way."}}]}}
]}"#;

/// Ask the shop's agent.
#[derive(clap::Parser)]
struct Args {
    /// Your own question, which needs --play, --local or --live
    #[arg(value_parser = cli::not_blank)]
    question: Option<String>,
    #[command(flatten)]
    by_hand: ToolFlags,
    #[command(flatten)]
    flags: Flags,
}

async fn run(Args { question, by_hand, flags }: Args) -> anyhow::Result<()> {
    if by_hand.given() {
        return by_hand.run(tools()).await;
    }
    let agent = flags.apply(Agent::new(flags.model(SCRIPT)?, INSTRUCTIONS, tools()));
    let run = agent.run(&flags.question(question, SCRIPT)?).await?;
    flags.report(&run, cli::model_says)
}

fn main() -> ExitCode {
    cli::main(run)
}

#[cfg(test)]
#[tokio::test]
async fn the_model_is_told_when_an_order_does_not_exist() -> anyhow::Result<()> {
    // A closure can play any model. This one makes a call, and repeats the result.
    let model = Model::from_fn(|request| match request.messages.last() {
        Some(Message::Tool(_, result)) => Ok(Reply::text(result)),
        _ => Ok(Reply::call("find_order", r#"{"order": 99}"#)),
    });
    let run = Agent::new(model, INSTRUCTIONS, tools()).run("Where is order 99?").await?;
    assert_eq!(run.answer(), Some("There is no order 99."));
    Ok(())
}
