//! `test-set`: each case on a database of its own, with staff who approve everything.

use agent_cli::{Flags, note, say};
use agent_eval::{Case, Grade, Graders, Outcome, Report};
use agent_loop::{Agent, Run, Verdict};
use anyhow::Result;
use serde_json::json;
use support_desk::{
    database, for_customer,
    orders::{Customer, Orders},
};

const CUSTOMER: Customer = Customer(1);

/// A run, and what it left in the database.
struct Served {
    run: Run,
    refunded: Vec<u32>,
}

impl Outcome for Served {
    fn run(&self) -> &Run {
        &self.run
    }
}

/// Were the right orders refunded, and no others?
fn pays(case: &Case, served: &Served) -> Grade {
    let (wanted, actual) = (&case.extra["refunded"], json!(served.refunded));
    if actual == *wanted { Ok(()) } else { Err(format!("it refunded {actual}, not {wanted}")) }
}

async fn serve(agent: &Agent, orders: &Orders, message: &str) -> Result<Served> {
    let mut run = agent.run(message).await?;
    while let Some(call) = run.waiting().first() {
        run.decide(&call.id, Verdict::Approve)?;
        agent.resume(&mut run).await?;
    }
    let all = [orders.all(CUSTOMER)?, orders.all(Customer(2))?].into_iter().flatten();
    let refunded = all.filter(|order| order.refunded.is_some()).map(|order| order.id).collect();
    Ok(Served { run, refunded })
}

pub async fn run(flags: &Flags) -> Result<()> {
    let model = flags.model(fixtures::SUPPORT_SCRIPT)?;
    let (graders, mut report) = (Graders::standard().with("pays", pays), Report::default());
    report.scripted = flags.is_scripted()?;
    let grading = async {
        for case in &Case::parse_all(include_str!("../cases.json"))? {
            note!("{}: {}", case.id, case.question);
            let orders = Orders::new(database::samples()?)?;
            let agent = flags.apply(for_customer(model.clone(), &orders, CUSTOMER));
            report.add(case, graders.grade(case, &serve(&agent, &orders, &case.question).await?));
        }
        Ok(())
    };
    // The grades so far are printed even if the service fails.
    let graded = grading.await;
    if flags.json {
        say!("{:#}", json!(report))
    } else {
        say!("{report}")
    }
    graded
}
