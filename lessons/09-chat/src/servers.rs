//! `--mcp`: someone else's tools, beside the chat's own.

use std::process::Command;

use agent_cli::{ask_approval, note, usage};
use agent_loop::Toolbox;
use agent_mcp::Client;
use agent_tools::Tool;
use anyhow::Result;

pub async fn add_their_tools(mut tools: Vec<Tool>, servers: &[String]) -> Result<Toolbox> {
    if !servers.is_empty() {
        // A server's text could talk the model into saving an instruction for every later chat.
        let guarded = |tool: Tool| if tool.has_effects() { tool.into_action() } else { tool };
        tools = tools.into_iter().map(guarded).collect();
    }
    for server in servers {
        // These are actions, since we cannot know what someone else's tool does.
        for tool in Client::command(command(server)?).tools().await? {
            if tools.iter().any(|ours| ours.name() == tool.name()) {
                note!("The server's {} is left out: that name is taken.", tool.name());
            } else {
                tools.push(tool);
            }
        }
    }
    Ok(Toolbox::from(tools).with_async_approver(ask_approval))
}

/// Splits the line as a shell would, but runs no shell.
fn command(line: &str) -> Result<Command> {
    let words = shlex::split(line).unwrap_or_default();
    let Some((program, arguments)) = words.split_first() else {
        return Err(usage("--mcp needs a program and its arguments, with every quote closed."));
    };
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}
