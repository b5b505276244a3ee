//! A shop's assistant, whose tools are an MCP server's. Each command is a process of its own, and
//! the conversation lives in `conversation.json`.
//!
//! ```text
//! export BASE_URL=http://127.0.0.1:8080/v1 MODEL=default PYTHON=python3
//! assistant say "What is in order 17?"
//! assistant say "Cancel order 17."    # stops, and waits for approval
//! assistant approve
//! assistant summary
//! ```
//!
//! `PYTHON` needs the `mcp` package, for `shop.py` beside this file.

use std::{env, error::Error, io::Write, process::Command};

use agent_loop::{Agent, Event, Folder, Model, Runs, Toolbox, Verdict, keep_within};
use agent_mcp::Client;
use agent_tools::http::Http;

const INSTRUCTIONS: &str = "You are a shop's assistant. Use your tools, and answer briefly.";

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[expect(dead_code, reason = "it is only printed")]
struct Summary {
    /// The number of the order that was discussed.
    order: u32,
    /// Whether it was cancelled.
    cancelled: bool,
}

async fn agent() -> Result<Agent, Box<dyn Error>> {
    let setting = |name| env::var(name).map_err(|_| format!("set {name}"));
    let mut server = Command::new(setting("PYTHON")?);
    server.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shop.py"));
    let tools = Client::command(server).read_only(["find_order"]).tools().await?;

    let model = Model::at(&Http::live(), &setting("BASE_URL")?, &setting("MODEL")?);
    let model = model.with_temperature(0.0).with_streaming();
    let agent = Agent::new(model, INSTRUCTIONS, Toolbox::from(tools).with_deferred_approval());
    Ok(agent.with_view(keep_within(4_000)).with_observer(|event| match event {
        Event::Text(text) => {
            // Control characters would let a model's text act on the terminal.
            print!("{}", text.replace(|c: char| c.is_control() && c != '\n', " "));
            _ = std::io::stdout().flush();
        }
        Event::Called(called) => println!("({:?} gave {:?})", called.call.name, called.text()),
        _ => {}
    }))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let agent = agent().await?;
    // The run saves itself at every step.
    let mut run = Runs::new(Folder::new(".")).open(&agent, "conversation.json").await?;

    let args: Vec<String> = env::args().skip(1).collect();
    match Vec::from_iter(args.iter().map(String::as_str))[..] {
        ["say", text] => agent.say(&mut run, text).await?,
        ["approve"] => {
            for call in run.waiting() {
                run.decide(&call.id, Verdict::Approve)?;
            }
            agent.resume(&mut run).await?
        }
        ["summary"] => {
            agent.answering::<Summary>().say(&mut run, "Sum this conversation up.").await?
        }
        _ => return Err("write `say TEXT`, `approve` or `summary`".into()),
    }

    println!("\nStop: {}.", run.stop);
    run.waiting().iter().for_each(|call| println!("Waiting: {} {}", call.tool, call.arguments));
    run.answer_as::<Summary>()?.iter().for_each(|summary| println!("{summary:?}"));
    Ok(())
}
