//! Lesson 14: lesson 12's support desk as a web service. Run it, and open the links that it prints.

pub mod chat;
pub mod desk;
pub mod json;
pub mod limits;
pub mod problem;
pub mod routes;
pub mod server;
pub mod sign_in;
pub mod staff;
pub mod transcript;
pub mod updates;

use agent_loop::{Agent, Model, Provider, Runs, Toolbox};
use agent_stores::Sqlite;
use agent_tools::http::Http;
use desk::Desk;
use sign_in::Who;
use support_desk::orders::{Customer, Orders};
use tokio::net::TcpListener;

/// Lesson 12's agent, except that it answers in prose, which can be streamed.
pub fn for_customer(model: Model, orders: &Orders, customer: Customer) -> Agent {
    let toolbox = Toolbox::from(support_desk::tools(orders)).with_deferred_approval();
    Agent::new(model.with_streaming(), support_desk::INSTRUCTIONS, toolbox).with_context(customer)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let model = Model::new(&Http::live(), Provider::from_env());
    let runs = Runs::new(Sqlite::open("runs.sqlite").map_err(anyhow::Error::from_boxed)?);
    let desk = Desk::open(model, runs, "orders.sqlite".as_ref())?;

    let listener = TcpListener::bind("127.0.0.1:3000").await?;
    for who in [Who::Staff, Who::Customer(1), Who::Customer(2)] {
        println!("{who}: http://127.0.0.1:3000/#token={}", desk.tokens.issue(who)?);
    }
    server::serve(listener, desk, server::stop_signal()).await;
    Ok(())
}
