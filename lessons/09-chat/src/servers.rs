//! `--mcp`: someone else's tools, beside the chat's own.

use std::process::Command;

use agent_cli::{ask_approval, note, usage};
use agent_loop::{Run, Toolbox};
use agent_mcp::Client;
use agent_tools::Tool;
use anyhow::Result;

use crate::args::Args;

pub async fn add_their_tools(mut tools: Vec<Tool>, args: &Args) -> Result<Toolbox> {
    if !args.mcp.is_empty() || has_read_a_server(args, &tools) {
        // A server's text could talk the model into saving an instruction for every later chat.
        let guarded = |tool: Tool| if tool.has_effects() { tool.into_action() } else { tool };
        tools = tools.into_iter().map(guarded).collect();
    }
    for server in &args.mcp {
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

/// A saved conversation sends a server's results again, even when that server is not started.
fn has_read_a_server(args: &Args, ours: &[Tool]) -> bool {
    let saved = args.conversation.as_ref().and_then(|file| Run::load(file).ok());
    let actions = saved.map(|run| run.actions()).unwrap_or_default();
    actions.iter().any(|action| ours.iter().all(|tool| tool.name() != action.tool))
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
