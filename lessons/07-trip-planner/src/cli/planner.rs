//! Takes the turn, and reports what was said and what was booked.

use agent_cli::{Flags, heading, model_says, say};
use agent_loop::Toolbox;

use crate::program::{self, book, guardrail::SpendingLimit};

pub async fn plan(
    flags: &Flags,
    tools: Toolbox,
    limit: Option<SpendingLimit>,
    question: &str,
) -> anyhow::Result<()> {
    let mut agent = flags.apply(program::agent(flags.model(fixtures::TRIP_SCRIPT)?, tools));
    if let Some(limit) = limit {
        agent = agent.with_hook(limit);
    }

    // If the model's service fails, the run still holds the bookings so far.
    let mut run = agent.start();
    let outcome = agent.say(&mut run, question).await;
    if outcome.is_err() && run.calls_to("book") == 0 {
        return Ok(outcome?);
    }

    let reported = flags.report(&run, |answer| {
        heading("What the model says");
        model_says(answer);
        say!();
    });
    if !flags.json {
        heading("What was booked");
        say!("{}", book::summary(&run));
    }
    agent_cli::check_actions(&run.actions())?;
    outcome?;
    reported
}
