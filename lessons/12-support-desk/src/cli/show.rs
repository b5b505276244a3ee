//! What the commands print.

use agent_cli::{Flags, model_says, note, say};
use agent_loop::{Run, Stop};
use anyhow::{Context, Result, anyhow};
use serde_json::json;
use support_desk::{
    Summary,
    orders::{Order, Orders},
};

use crate::ticket::Ticket;

const NEXT_STEP: &str =
    "Use `retry ID` to try again, or `settle ID NOTE` if it has been dealt with.";

/// Prints how a command ended. What was paid comes from the program's own records, and is shown
/// even if the command failed.
pub fn outcome(step: Result<()>, ticket: &Ticket, orders: &Orders, flags: &Flags) -> Result<()> {
    let run = &ticket.run;
    let paid = orders.all(ticket.customer).map(|all| all.into_iter().filter(|it| it.is_refunded));
    let paid: Result<Vec<Order>> = paid.map(Vec::from_iter).context("cannot read the orders");
    let receipts = paid.iter().flatten().map(receipt);
    let worked =
        agent_cli::check_actions(&run.actions()).map_err(|it| anyhow!("{it}\n{NEXT_STEP}"));
    if let Err(error) = step {
        receipts.for_each(|line| note!("{line}"));
        worked.unwrap_or_else(|failure| note!("{failure}"));
        return Err(error);
    }

    let summary: Option<Summary> = run.answer_as().filter(|_| !ticket.has_old_answer);
    let refunded = paid.as_ref().ok().map(|paid| Vec::from_iter(paid.iter().map(|it| it.id)));
    let (waiting, actions) = (run.waiting(), run.actions());
    let extra =
        json!({"summary": summary, "waiting": waiting, "actions": actions, "refunded": refunded});
    // Several commands share one script, so this does not check that the script was used up.
    if flags.json {
        say!("{:#}", agent_cli::run_as_json(run, extra));
    }
    if !flags.json {
        summary.iter().for_each(reply);
        waiting.iter().for_each(|action| say!("{action}"));
        receipts.for_each(|line| say!("{line}"));
    }
    worked?;
    paid?;
    if run.stop == Stop::AwaitingApproval { Ok(()) } else { agent_cli::check_turn(run) }
}

pub fn pending(run: &Run, as_json: bool) -> Result<()> {
    let actions = run.open_actions();
    if as_json {
        say!("{:#}", json!({"waiting": run.waiting(), "actions": actions}));
    } else if actions.is_empty() {
        say!("Nothing is waiting.");
    } else {
        actions.iter().for_each(|action| say!("{action}"));
    }
    Ok(())
}

fn reply(Summary { reply, topic, order }: &Summary) {
    model_says(reply);
    say!("Filed under: {topic:?}{}", order.map_or(String::new(), |id| format!(", order {id}")));
}

fn receipt(order: &Order) -> String {
    format!("Paid so far (pretend): {} for order {}", order.price, order.id)
}
