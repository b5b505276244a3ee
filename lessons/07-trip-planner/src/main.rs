//! Lesson 7: a tool that acts waits for a person's approval.

pub mod add_up;
pub mod book;
pub mod bookings;
pub mod guardrail;

use agent_loop::{Agent, Model, Proposal, Provider, Toolbox, Verdict};
use agent_tools::{Catalog, http::Http, printable, search_travel};
use bookings::Bookings;
use guardrail::SpendingLimit;

const INSTRUCTIONS: &str = "You plan trips from a travel catalog. Never do arithmetic yourself: \
    use add_up, and stay within the budget. Book only what the traveller asked for. \
    If a booking is not approved, read the reason and do not ask for the same again.";

const CATALOG: &str = "city,kind,name,price,unit
Paris,hotel,Seine Budget Inn,₹5200,night
Paris,sight,Louvre Museum,₹2000,";

pub fn tools(catalog: Catalog, bookings: Bookings) -> Toolbox {
    let budget = format!("The most that the trip may cost, in {}.", catalog.currency());
    let add_up = add_up::add_up(catalog.clone()).with_argument_description("budget", &budget);
    Toolbox::from([search_travel(catalog.clone()), add_up, book::book(catalog, bookings)])
}

pub fn agent(model: Model, tools: Toolbox) -> Agent {
    Agent::new(model, INSTRUCTIONS, tools)
}

/// The approver. Anything but a plain yes is a refusal, and the model reads it as the reason.
async fn ask_traveller(proposal: Proposal) -> Verdict {
    println!("{}", printable(&proposal.preview.unwrap_or_default()));
    println!("Type yes to book this, or else your reason.");
    match std::io::stdin().lines().next() {
        Some(Ok(typed)) if typed.trim() == "yes" => Verdict::Approve,
        Some(Ok(reason)) => Verdict::Refuse(reason),
        _ => Verdict::Refuse("there is no one to ask".into()),
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let (catalog, bookings) = (Catalog::parse(CATALOG)?, Bookings::open("bookings.jsonl".into())?);
    let tools = tools(catalog.clone(), bookings).with_async_approver(ask_traveller);
    let model = Model::new(&Http::live(), Provider::from_env());
    let agent = agent(model, tools).with_hook(SpendingLimit::new(catalog, 20_000));

    let mut run = agent.start();
    let outcome = agent.say(&mut run, "Book two nights in Paris, and the Louvre.").await;

    println!("The model says: {}", printable(run.answer().unwrap_or("nothing")));
    // The model may be wrong about what was booked, so print the program's own record too.
    for action in run.actions() {
        println!("{}", printable(&action.to_string()));
    }
    anyhow::ensure!(run.open_actions().is_empty(), "a booking went wrong");
    Ok(outcome?)
}
