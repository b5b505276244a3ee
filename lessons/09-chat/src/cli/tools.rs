//! The chat's tools: its own, and those of any MCP servers.

use std::process::Command;

use agent_cli::{note, usage};
use agent_loop::Toolbox;
use agent_mcp::Client;
use agent_tools::{Notes, Tool};
use anyhow::Result;

use crate::program::{self, memory::Memory};

pub async fn toolbox(notes: Notes, memory: &Memory, servers: &[String]) -> Result<Toolbox> {
    let mut tools = program::tools(notes, memory);
    if !servers.is_empty() {
        // A server's text could talk the model into saving an instruction for every later chat.
        let guarded = |tool: Tool| if tool.has_effects() { tool.into_action() } else { tool };
        tools = tools.into_iter().map(guarded).collect();
    }
    for server in servers {
        // They are actions, which need approval, since we cannot know what someone else's tool
        // does.
        for tool in Client::command(command(server)?).tools().await? {
            if tools.iter().any(|ours| ours.name() == tool.name()) {
                note!("The server's {} is left out: that name is taken.", tool.name());
            } else {
                tools.push(tool);
            }
        }
    }
    Ok(Toolbox::from(tools).with_async_approver(agent_cli::ask_approval))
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
