//! The agent: its instructions, its tools, and the report of what it did.

use agent_loop::Toolbox;
use agent_tools::{Catalog, search_travel};
use lesson::{ModelFlags, heading, model_says, say};

use crate::{add_up::add_up, book, bookings::Bookings};

const INSTRUCTIONS: &str = "You plan trips from a travel catalog. Never do arithmetic yourself: \
    use add_up, and stay within the budget. Book only what the traveller asked for. \
    If a booking is not approved, read the reason and do not ask for the same again.";

pub fn toolbox(catalog: Catalog, bookings: Bookings) -> Toolbox {
    let budget = format!("The most that the trip may cost, in {}.", catalog.currency());
    let add_up = add_up(catalog.clone()).with_argument_description("budget", &budget);
    Toolbox::from([search_travel(catalog.clone()), add_up, book::book(catalog, bookings)])
}

pub async fn plan(flags: &ModelFlags, toolbox: Toolbox, question: &str) -> anyhow::Result<()> {
    let http = flags.service.http(fixtures::TRIP_SCRIPT)?;
    let agent = flags.agent(&http, INSTRUCTIONS, toolbox)?;

    // If the model's service fails, the run still holds the bookings so far.
    let mut run = agent.start();
    let outcome = agent.say(&mut run, question).await;
    if outcome.is_err() && run.calls_to("book") == 0 {
        return Ok(outcome?);
    }

    let reported = flags.report(&http, &run, None, |answer| {
        heading("What the model says");
        model_says(answer);
        say!();
    });
    if !flags.json {
        heading("What was booked");
        say!("{}", book::summary(&run));
    }
    outcome?;
    reported
}
