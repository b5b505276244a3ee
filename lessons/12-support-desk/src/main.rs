//! Lesson 12: a support desk. A customer runs it with a message. The staff run it with `approve`,
//! `refuse` or `retry`, in another process and at any later time.

pub mod database;
pub mod look_up;
pub mod orders;
pub mod refund;

use agent_loop::{Agent, Folder, Model, Provider, Runs, Toolbox, Verdict};
use agent_tools::{Tool, http::Http, printable};
use look_up::{find_order, list_orders, read_policy};
use orders::{Customer, Orders};
use refund::refund;

pub const INSTRUCTIONS: &str = "You are the support desk of a bicycle shop. Look up orders and \
    policies with your tools, and never guess. Call refund only if the customer asks for one.";

/// A reply for the customer, and the fields by which a program files it.
#[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
pub struct Summary {
    /// What to tell the customer.
    pub reply: String,
    /// What they asked about.
    pub topic: Topic,
    /// The order's number, if it was about one order.
    pub order: Option<u32>,
}

#[derive(Debug, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Order,
    Refund,
    Policy,
    Other,
}

pub fn tools(orders: &Orders) -> [Tool; 4] {
    [list_orders(orders.clone()), find_order(orders.clone()), read_policy(), refund(orders.clone())]
}

pub fn for_customer(model: Model, orders: &Orders, customer: Customer) -> Agent {
    let toolbox = Toolbox::from(tools(orders)).with_deferred_approval();
    Agent::new(model, INSTRUCTIONS, toolbox).with_context(customer).answering::<Summary>()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let orders = Orders::new(database::open("orders.sqlite".as_ref())?);
    let model = Model::new(&Http::live(), Provider::from_env());
    let agent = for_customer(model, &orders, Customer(1));

    std::fs::create_dir_all("runs")?;
    // Load the saved run, or start a new one. From here on it saves itself at every step.
    let mut run = Runs::new(Folder::new("runs")).open(&agent, "ticket.json").await?;
    let args: Vec<String> = std::env::args().skip(1).collect();
    let message = match Vec::from_iter(args.iter().map(String::as_str))[..] {
        ["approve", id] => run.decide(id, Verdict::Approve).map(|()| None)?,
        ["refuse", id, why] => run.decide(id, Verdict::Refuse(why.into())).map(|()| None)?,
        ["retry", id] => run.retry(id).map(|()| None)?,
        [message] => Some(message),
        [] => Some("The helmet in order 17 does not fit. Please refund it."),
        _ => {
            anyhow::bail!("give one message in quotes, `approve ID`, `refuse ID WHY` or `retry ID`")
        }
    };
    match message {
        Some(message) => agent.say(&mut run, message).await?,
        None => agent.resume(&mut run).await?,
    }

    if let Some(Summary { reply, topic, .. }) = run.answer_as() {
        println!("The model says ({topic:?}): {}", printable(&reply));
    }
    // Whatever the model says, this is what has happened.
    for action in run.actions() {
        println!("{}", printable(&action.to_string()));
    }
    anyhow::ensure!(!run.actions().iter().any(|it| it.state.went_wrong()), "a refund went wrong");
    Ok(())
}
