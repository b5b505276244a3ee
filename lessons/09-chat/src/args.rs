//! The command line.

use std::path::PathBuf;

use agent_cli::{Flags, ToolFlags, usage};

/// Chat with an agent. With no model, message or file, runs the demonstration.
#[derive(clap::Parser)]
pub struct Args {
    /// Say one thing and exit
    #[arg(value_parser = agent_cli::not_blank)]
    pub message: Option<String>,
    /// Show the model this picture with the first message. Repeat it for more
    #[arg(long, value_name = "FILE")]
    pub image: Vec<PathBuf>,
    /// Save the conversation here, and pick it up if it is there
    #[arg(long, value_name = "FILE")]
    pub conversation: Option<PathBuf>,
    /// Send about this many tokens of messages at most [default: 4000, or 300 for the script]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    context_tokens: Option<u64>,
    /// Have the model summarise old turns, which are otherwise dropped
    #[arg(long)]
    pub summarise: bool,
    /// Keep what the model remembers here, for later conversations
    #[arg(long, value_name = "FILE")]
    pub memory: Option<PathBuf>,
    /// Your own notes: a CSV with the columns topic,note
    #[arg(long, value_name = "FILE")]
    pub notes: Option<PathBuf>,
    /// Start this MCP server and add its tools. You approve each call. Repeat it for more servers
    #[arg(long, value_name = "COMMAND")]
    pub mcp: Vec<String>,
    #[command(flatten)]
    pub tools: ToolFlags,
    #[command(flatten)]
    pub flags: Flags,
}

impl Args {
    pub fn is_demonstration(&self) -> anyhow::Result<bool> {
        let is_chat = self.message.is_none() && !self.tools.given();
        if is_chat && self.flags.json {
            return Err(usage("--json prints one turn. Give a MESSAGE with it."));
        }
        let files = [&self.conversation, &self.memory, &self.notes];
        let has_no_files = files.iter().all(|file| file.is_none()) && self.image.is_empty();
        Ok(is_chat && has_no_files && self.mcp.is_empty() && self.flags.is_built_in())
    }

    /// The script gets so little room that a few turns fill it.
    pub fn context_tokens(&self) -> u64 {
        self.context_tokens.unwrap_or(if self.flags.is_built_in() { 300 } else { 4_000 })
    }
}
