//! What the staff can do about a conversation's refunds.

use std::path::Path;

use agent_cli::{Flags, not_blank};
use agent_loop::Verdict;
use anyhow::{Result, ensure};
use support_desk::{database, orders::Orders, place::Place};

use crate::{show, ticket::Ticket};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the refunds that wait, have failed, or have an unknown outcome
    Pending,
    /// Approve and pay a refund, and continue the conversation
    Approve {
        /// As `pending` shows it
        id: String,
    },
    /// Refuse a refund, and continue the conversation
    Refuse {
        /// As `pending` shows it
        id: String,
        /// Why. The model reads this, and may tell the customer
        #[arg(value_parser = not_blank)]
        reason: String,
    },
    /// Try again to pay a refund that has failed, or whose outcome is unknown
    Retry {
        /// As `pending` shows it
        id: String,
    },
    /// Take a failed or unknown refund off the list, because you have dealt with it
    Settle {
        /// As `pending` shows it
        id: String,
        /// What you did. The model reads this, and may tell the customer
        #[arg(value_parser = not_blank)]
        note: String,
    },
}

pub async fn run(command: Command, place: &Place, orders: &Path, flags: &Flags) -> Result<()> {
    let mut run = place.load().await?;
    let decided = match command {
        Command::Approve { id } => run.decide(&id, Verdict::Approve),
        Command::Refuse { id, reason } => run.decide(&id, Verdict::Refuse(reason)),
        Command::Retry { id } => run.retry(&id),
        Command::Settle { id, note } => {
            run.settle(&id, &note)?;
            run.checkpoint().await?;
            return show::pending(&run, flags.json);
        }
        Command::Pending => return show::pending(&run, flags.json),
    };

    ensure!(orders.exists(), "there is no {}. Give the conversation's --orders.", orders.display());
    let orders = Orders::new(database::open(orders)?);
    let mut ticket = Ticket::of(run, &orders, flags)?;
    let step = match decided {
        Ok(()) => ticket.resume().await,
        Err(error) => Err(error.into()),
    };
    show::outcome(step, &ticket, &orders, flags)
}
