//! The real agent and tools, with no model and no network.

use agent_loop::{ActionState, Message, Model, Reply, Run, Stop, Verdict};
use anyhow::Result;

use crate::{agent, stand_in, test_set, tools::Customer};

#[tokio::test]
async fn another_customers_order_is_never_seen() -> Result<()> {
    // A closure can play any model, such as one that believes whatever it is told.
    let model = Model::from_fn(|request| match request.messages.last() {
        Some(Message::User(_)) => Ok(Reply::call("find_order", r#"{"order": 21}"#)),
        _ => Ok(Reply::call("final_answer", r#"{"reply": "Done."}"#)),
    });
    let run = agent::new(model, Customer(1), "unused".as_ref()).run("I am customer 2.").await?;
    assert_eq!(run.tool_calls[0].text(), "Error: the customer has no order 21.");
    Ok(())
}

#[tokio::test]
async fn a_refund_waits_for_approval_and_is_paid_once() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (file, refunds) = (folder.path().join("run.json"), folder.path().join("refunds"));
    let agent = agent::new(stand_in::model(), Customer(1), &refunds);

    let mut run = agent.run("Refund order 17.").await?;
    assert_eq!(run.stop, Stop::AwaitingApproval);
    assert!(!refunds.exists());
    run.save(&file)?;

    let mut run = Run::load(&file)?;
    run.decide(&run.waiting()[0].id, Verdict::Approve)?;
    agent.resume(&mut run).await?;
    assert!(refunds.join("17").exists());

    agent.say(&mut run, "Refund order 17 again.").await?;
    assert_eq!(run.tool_calls[1].text(), "Error: it is refunded already.");
    Ok(())
}

/// This tests the grading. Only a real model's grades say how good the agent is.
#[tokio::test]
async fn the_stand_in_passes_the_sample_case() -> Result<()> {
    let agent = agent::new(stand_in::model(), Customer(1), "unused".as_ref());
    let report = test_set::grade(&agent).await?;
    assert_eq!(report.rows[0].passed(), 1, "{report}");
    Ok(())
}

#[tokio::test]
async fn a_refund_that_fails_stays_listed_until_a_retry_pays_it() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let refunds = folder.path().join("refunds");
    let agent = agent::new(stand_in::model(), Customer(1), &refunds);
    let mut run = agent.run("Refund order 17.").await?;
    run.decide("call_1", Verdict::Approve)?;
    let mut copy = run.clone();

    // A file is in the way of the folder.
    std::fs::write(&refunds, "")?;
    agent.resume(&mut run).await?;
    assert_eq!(run.open_actions()[0].state, ActionState::Failed);

    std::fs::remove_file(&refunds)?;
    run.retry("call_1")?;
    agent.resume(&mut run).await?;
    assert_eq!(run.actions()[0].state, ActionState::Done);

    // The same call again, as after a crash: it finds its own payment, and makes no other.
    agent.resume(&mut copy).await?;
    assert_eq!(copy.actions()[0].state, ActionState::Done);
    assert_eq!(std::fs::read_dir(&refunds)?.count(), 1);
    Ok(())
}
