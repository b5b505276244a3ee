//! `--tools` and `--call`: see and use a program's tools as a model would.

use agent_loop::Toolbox;
use anyhow::{Result, bail};
use serde_json::Value;

use crate::{advise, say};

/// The flags that show a program's tools, and call one.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Tools")]
pub struct ToolFlags {
    /// Print the tools as the model is sent them
    #[arg(long, conflicts_with = "call")]
    tools: bool,
    /// Call one tool as a model would, and print what the model would read
    #[arg(long, num_args = 2, value_names = ["NAME", "JSON"], action = clap::ArgAction::Set)]
    call: Vec<String>,
}

impl ToolFlags {
    /// Whether either flag was given. The program then calls [`ToolFlags::run`] and nothing else.
    pub fn given(&self) -> bool {
        self.tools || !self.call.is_empty()
    }

    /// Whether the tools will only be listed, and none called.
    pub fn lists(&self) -> bool {
        self.tools
    }

    /// The tool that `--call` names.
    pub fn called(&self) -> Option<&str> {
        self.call.first().map(String::as_str)
    }

    /// Does what the flag asks.
    pub async fn run(&self, tools: impl Into<Toolbox>) -> Result<()> {
        let toolbox = tools.into();
        let [name, arguments] = &self.call[..] else {
            say!("{:#}", Value::from(toolbox.definitions()));
            return Ok(());
        };
        match toolbox.call(name, arguments).await {
            Ok(result) => say!("{result}"),
            Err(error) => {
                say!("Error: {}", advise(&error.to_string()));
                bail!("the call failed. A model would read that error and try again.");
            }
        }
        Ok(())
    }
}
