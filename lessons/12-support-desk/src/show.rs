//! What the commands print.

use agent_loop::{Run, Stop};
use agent_tools::http::Http;
use anyhow::Result;
use lesson::{ModelFlags, model_says, note, say};
use serde_json::json;

use crate::{
    agent::Summary,
    orders::{Order, Orders},
    ticket::Ticket,
};

/// How a step ended. What was paid comes from the database, and is told even if the step failed.
pub fn outcome(
    step: Result<()>,
    ticket: &Ticket,
    orders: &Orders,
    flags: &ModelFlags,
) -> Result<()> {
    let (run, mut paid) = (&ticket.run, orders.all(ticket.customer)?);
    paid.retain(|order| order.is_refunded);
    let receipts = paid.iter().map(receipt);
    if step.is_err() {
        receipts.for_each(|line| note!("{line}"));
        return step;
    }

    let summary: Option<Summary> = run.answer_as();
    let refunded: Vec<u32> = paid.iter().map(|order| order.id).collect();
    let extra = json!({"summary": summary, "waiting": run.waiting(), "refunded": refunded});
    // One script serves many commands, so none has to use it up.
    let reported =
        flags.report_with(&Http::offline(), run, extra, |_| summary.iter().for_each(reply));
    if !flags.json {
        waiting(run);
        receipts.for_each(|line| say!("{line}"));
    }
    if run.stop == Stop::AwaitingApproval { Ok(()) } else { reported }
}

pub fn pending(run: &Run, as_json: bool) -> Result<()> {
    if as_json {
        say!("{:#}", json!({"waiting": run.waiting()}));
    } else if run.waiting().is_empty() {
        say!("Nothing is waiting.");
    } else {
        waiting(run);
    }
    Ok(())
}

fn waiting(run: &Run) {
    for call in run.waiting() {
        say!("{} waits for approval: {}", call.id, call.preview.unwrap_or_default());
    }
}

fn reply(Summary { reply, topic, order }: &Summary) {
    model_says(reply);
    say!("Filed under: {topic:?}{}", order.map_or(String::new(), |id| format!(", order {id}")));
}

fn receipt(order: &Order) -> String {
    format!("Paid so far (pretend): {} for order {}", order.price, order.id)
}
