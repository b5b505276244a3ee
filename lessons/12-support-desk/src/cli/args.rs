//! The command line.

use std::path::PathBuf;

use agent_cli::{Flags, ToolFlags, not_blank};

use crate::staff;

/// A shop's support desk, with pretend refunds. With no arguments, runs the demonstration.
#[derive(clap::Parser)]
#[command(mut_args = |arg| if arg.is_positional() { arg } else { arg.global(true) })]
pub struct Args {
    /// What the customer says. Without it, a saved conversation goes on from where it stopped
    #[arg(value_parser = not_blank)]
    pub message: Option<String>,
    /// Who is signed in [default: 1]
    #[arg(long, value_name = "ID")]
    pub customer: Option<u32>,
    /// Where the conversation is saved [default: ticket.json]
    #[arg(long, value_name = "FILE")]
    pub conversation: Option<PathBuf>,
    /// Keep conversations in this SQLite file or at this MongoDB address. --conversation is then a name
    #[arg(long, value_name = "FILE|URI")]
    pub runs: Option<String>,
    /// The SQLite database. A new one gets the sample orders [default: orders.sqlite]
    #[arg(long, value_name = "FILE")]
    pub orders: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub tools: ToolFlags,
    #[command(flatten)]
    pub model: Flags,
}

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Staff(staff::Command),
    /// Grade the agent on its cases. It touches no file
    TestSet,
}

impl Args {
    pub fn is_demonstration(&self) -> bool {
        let says_nothing = self.message.is_none() && self.command.is_none() && !self.tools.given();
        let names_nothing =
            self.customer.is_none() && self.conversation.is_none() && self.orders.is_none();
        says_nothing && names_nothing && self.runs.is_none() && self.model.is_built_in()
    }
}
