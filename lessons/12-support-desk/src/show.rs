//! What the commands print.

use agent_cli::{Flags, model_says, note, say};
use agent_loop::{Action, ActionState, Listed, Run, Stop};
use agent_tools::one_line;
use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};
use support_desk::{
    Summary,
    orders::{Customer, Orders},
};

const NEXT_STEP: &str =
    "Use `retry ID` to try again, or `settle ID NOTE` if it has been dealt with.";

/// Prints how a command ended. What was paid comes from the database, and is shown even if the
/// command failed. `has_spoken` is false if the run's answer is from before this command.
pub fn outcome(
    step: Result<(), agent_loop::Error>,
    run: &Run,
    has_spoken: bool,
    orders: &Orders,
    customer: Customer,
    flags: &Flags,
) -> Result<()> {
    let all = orders.all(customer).context("cannot read the orders");
    let paid = Vec::from_iter(all.iter().flatten().filter_map(|it| Some((it.id, it.refunded?))));
    let receipts =
        paid.iter().map(|(id, paid)| format!("Paid so far (pretend): {paid} for order {id}"));
    let worked =
        agent_cli::check_actions(&run.actions()).map_err(|it| anyhow!("{it}\n{NEXT_STEP}"));
    if let Err(error) = step {
        receipts.for_each(|line| note!("{line}"));
        worked.unwrap_or_else(|failure| note!("{failure}"));
        return Err(error.into());
    }

    let mut summary: Option<Summary> = run.answer_as()?.filter(|_| has_spoken);
    // The model may name any order, so a conversation is filed only under the customer's own.
    if let Some(summary) = &mut summary {
        summary.order.take_if(|id| !all.iter().flatten().any(|own| own.id == *id));
    }
    if flags.json {
        let refunded = all.is_ok().then(|| Vec::from_iter(paid.iter().map(|(id, _)| id)));
        let (waiting, actions) = (run.waiting(), run.actions());
        let mut extra = json!({"summary": summary, "waiting": waiting, "actions": actions, "refunded": refunded});
        if let Stop::Untyped(reply) = &run.stop {
            extra["answer"] = json!(reply);
        }
        say!("{:#}", agent_cli::run_as_json(run, extra));
    } else {
        if let Some(Summary { reply, topic, order }) = summary {
            model_says(&reply);
            say!(
                "Filed under: {topic:?}{}",
                order.map_or(String::new(), |id| format!(", order {id}"))
            );
        } else if let (Stop::Untyped(reply), true) = (&run.stop, has_spoken) {
            model_says(reply);
            say!("Not filed: the model gave no topic.");
        }
        run.waiting().iter().for_each(|action| say!("{action}"));
        receipts.for_each(|line| say!("{line}"));
    }
    worked.and(all)?;
    match run.stop {
        Stop::AwaitingApproval | Stop::Untyped(_) => Ok(()),
        _ => agent_cli::check_turn(run),
    }
}

pub fn pending(run: &Run, flags: &Flags) -> Result<()> {
    let lines = run.open_actions().iter().map(Action::to_string).collect();
    let json = json!({"waiting": run.waiting(), "actions": run.open_actions()});
    list(lines, "Nothing is waiting.", json, flags)
}

pub fn all_pending(runs: Vec<Listed>, flags: &Flags) -> Result<()> {
    let (mut lines, mut actions) = (Vec::new(), Vec::new());
    for run in &runs {
        lines.extend(run.problem.clone());
        for action in &run.open_actions {
            lines.push(format!("{}: {action}", one_line(&run.name)));
            let mut json = json!(action);
            json["conversation"] = json!(run.name);
            actions.push(json);
        }
    }
    let waiting =
        Vec::from_iter(actions.iter().filter(|it| it["state"] == json!(ActionState::Waiting)));
    let unreadable =
        Vec::from_iter(runs.iter().filter(|it| it.problem.is_some()).map(|it| &it.name));
    let json = json!({"waiting": waiting, "actions": actions, "unreadable": unreadable});
    list(lines, "Nothing is waiting.", json, flags)
}

pub fn conversations(runs: Vec<Listed>, flags: &Flags) -> Result<()> {
    let lines = runs.iter().map(|run| format!("{}: {}", one_line(&run.name), run.title)).collect();
    list(lines, "This customer has no conversations.", json!({"conversations": runs}), flags)
}

fn list(lines: Vec<String>, if_none: &str, json: Value, flags: &Flags) -> Result<()> {
    match (flags.json, lines.is_empty()) {
        (true, _) => say!("{json:#}"),
        (_, true) => say!("{if_none}"),
        _ => say!("{}", lines.join("\n")),
    }
    Ok(())
}
