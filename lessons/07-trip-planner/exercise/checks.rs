//! The checks. A scripted model asks for actions, and the real loop asks your approver.

use std::sync::{Arc, Mutex};

use agent_loop::{Agent, Model, Toolbox};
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

/// What was really done, and what the model read after each call.
async fn run(rupees: u64, calls: &[(&str, Value)]) -> (Vec<String>, Vec<String>) {
    let turns = calls.iter().map(|(name, arguments)| chat::call(name, arguments.clone()));
    let server = Server::start(turns.chain([chat::answer("Done.")]));
    let done = Done::default();
    let mut tools = vec![pay(done.clone())];
    tools.extend(OTHER_ACTIONS.map(|name| other_action(name, done.clone())));
    let model = Model::at(&Http::live(), server.url(), "scripted");

    let toolbox = Toolbox::from(tools).with_approver(super::allowance(rupees));
    let agent = Agent::new(model, "Plan a trip.", toolbox);
    let run = agent.run("Go.").await.unwrap();
    let done = done.lock().unwrap().clone();
    (done, run.tool_calls.iter().map(|called| called.text()).collect())
}

#[tokio::test]
async fn rule_1_a_payment_runs_only_if_it_fits() {
    expect_eq("what was done", ["5000 to hotel"], run(5000, &[payment("hotel", 5000)]).await.0);
    expect_eq(
        "actions done, for 5001 rupees",
        0,
        run(5000, &[payment("hotel", 5001)]).await.0.len(),
    );
    expect_eq("with 9000 allowed", ["9000 to hotel"], run(9000, &[payment("hotel", 9000)]).await.0);
}

#[tokio::test]
async fn rule_2_the_allowance_is_for_all_payments_together() {
    let (done, _) =
        run(4500, &[payment("taxi", 2000), payment("cafe", 2000), payment("shop", 2000)]).await;
    expect_eq("what was done", ["2000 to taxi", "2000 to cafe"], done);
}

#[tokio::test]
async fn rule_3_a_refusal_says_what_is_left_and_costs_nothing() {
    let (done, read) =
        run(5000, &[payment("taxi", 1800), payment("hotel", 9000), payment("inn", 3200)]).await;
    expect_contains("what the model reads when refused", "3200", &read[1]);
    expect_eq("what was done", ["1800 to taxi", "3200 to inn"], done);
}

#[tokio::test]
async fn rule_4_what_it_does_not_understand_is_refused() {
    let others = OTHER_ACTIONS.map(|name| (name, payment("agent", 10).1));
    for odd in others.into_iter().chain([payment("me", -9000), payment("me", -10)]) {
        let (done, _) = run(5000, &[odd, payment("inn", 5000)]).await;
        expect_eq("what was done", ["5000 to inn"], done);
    }
}
