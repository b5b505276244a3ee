//! The checks. A scripted model asks for actions, and the real loop asks your approver.

use std::sync::{Arc, Mutex};

use agent_loop::{Agent, Model, Run, Toolbox};
use agent_tools::{Tool, http::Http, tool};
use serde_json::{Value, json};
use testkit::{Server, chat, expect_contains, expect_eq};

const OTHER_ACTIONS: [&str; 4] = ["cancel_trip", "sell_luggage", "pay_monthly", "prepay"];

type Done = Arc<Mutex<Vec<String>>>;

/// Pay someone.
#[tool(action)]
fn pay(
    #[state] done: &Done,
    /// Who.
    to: String,
    /// How much.
    rupees: i64,
) -> &'static str {
    done.lock().unwrap().push(format!("{rupees} to {to}"));
    "Paid."
}

/// Any other action. Its arguments are those of `pay`, so only its name tells them apart.
fn other_action(name: &'static str, done: Done) -> Tool {
    let schema = pay(done.clone()).parameters().clone();
    let run = move |_, _| {
        done.lock().unwrap().push(name.into());
        async { Ok("Done.".into()) }
    };
    Tool::from_schema(name, "Something else.", schema, run).into_action()
}

fn payment(to: &str, rupees: i64) -> (&'static str, Value) {
    ("pay", json!({"to": to, "rupees": rupees}))
}

/// What was really done, in words, and the run.
async fn run(rupees: u64, calls: &[(&str, Value)]) -> (String, Run) {
    let turns = calls.iter().map(|(name, arguments)| chat::call(name, arguments.clone()));
    let server = Server::start(turns.chain([chat::answer("Done.")]));
    let done = Done::default();
    let mut tools = vec![pay(done.clone())];
    tools.extend(OTHER_ACTIONS.map(|name| other_action(name, done.clone())));
    let model = Model::at(&Http::live(), server.url(), "scripted");

    let toolbox = Toolbox::from(tools).with_approver(super::allowance(rupees));
    let agent = Agent::new(model, "Plan a trip.", toolbox);
    let run = agent.run("Pay for my trip.").await.unwrap();
    let done = done.lock().unwrap().join(", then ");
    (if done.is_empty() { "nothing".into() } else { done }, run)
}

/// Checks what is done when the model asks for `calls`, one after another.
async fn expect_done(expected: &str, rupees: u64, calls: &[(&str, Value)]) -> Run {
    let (done, run) = run(rupees, calls).await;
    let asked: Vec<_> = calls.iter().map(|(tool, it)| format!("{tool} {}", it["rupees"])).collect();
    let what = format!("what is done with an allowance of {rupees}, for {}", asked.join(", then "));
    expect_eq(&what, expected, done);
    run
}

#[tokio::test]
async fn rule_1_a_payment_runs_only_if_it_fits() {
    expect_done("5000 to hotel", 5000, &[payment("hotel", 5000)]).await;
    expect_done("nothing", 5000, &[payment("hotel", 5001)]).await;
    expect_done("9000 to hotel", 9000, &[payment("hotel", 9000)]).await;
}

#[tokio::test]
async fn rule_2_the_allowance_is_for_all_payments_together() {
    let calls = [payment("taxi", 2000), payment("cafe", 2000), payment("shop", 2000)];
    expect_done("2000 to taxi, then 2000 to cafe", 4500, &calls).await;
}

#[tokio::test]
async fn rule_3_a_refusal_says_what_is_left_and_costs_nothing() {
    let calls = [payment("taxi", 1800), payment("hotel", 9000), payment("inn", 3200)];
    let run = expect_done("1800 to taxi, then 3200 to inn", 5000, &calls).await;
    expect_contains("what the model reads when refused", "3200", &run.tool_calls[1].text());
}

#[tokio::test]
async fn rule_4_what_it_does_not_understand_is_refused() {
    let others = OTHER_ACTIONS.map(|name| (name, payment("agent", 10).1));
    for odd in others.into_iter().chain([payment("me", -9000), payment("me", -10)]) {
        expect_done("5000 to inn", 5000, &[odd, payment("inn", 5000)]).await;
    }
}

#[tokio::test]
async fn at_work() {
    let calls = [payment("taxi", 1800), payment("grand hotel", 9000), payment("inn", 3200)];
    let run = expect_done("1800 to taxi, then 3200 to inn", 5000, &calls).await;
    println!("Your approver has an allowance of 5000 rupees.\n");
    print!("{}", agent_cli::transcript(&run.messages));
}
