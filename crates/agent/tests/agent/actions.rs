//! The program keeps each action's state, whatever the model says.

use std::{collections::HashSet, sync::Mutex};

use agent_loop::{
    ActionState, ActionState::*, Agent, CallKey, Finish, Message, Reply, Run, Toolbox, Verdict,
};
use agent_tools::{Context, Tool, ToolError};
use serde_json::json;
use testkit::expect_contains;

use crate::{Log, calling, expect_error, pay, payment, reload};

/// An action that ends in each of these ways in turn, and logs its keys.
fn ending(keys: &Log, results: impl IntoIterator<Item = Result<&'static str, ToolError>>) -> Tool {
    let (keys, results) = (keys.clone(), Mutex::new(Vec::from_iter(results)));
    let pay = move |_, context: Context| {
        keys.add(context.get::<CallKey>().unwrap());
        std::future::ready(results.lock().unwrap().remove(0).map(String::from))
    };
    Tool::from_schema("pay", "Pay.", json!({}), pay).into_action()
}

fn approving(tool: Tool) -> Agent {
    Agent::new(
        calling(payment(5)),
        "",
        Toolbox::from([tool]).with_approver(|_, _| Verdict::Approve),
    )
}

fn states(run: &Run) -> Vec<ActionState> {
    reload(run).actions().iter().map(|action| action.state).collect()
}

fn broken() -> Result<&'static str, ToolError> {
    Err(ToolError::Failed("the bank is closed".into()))
}

#[tokio::test]
async fn a_failed_action_stays_open_over_later_turns_and_a_retry_keeps_its_key() {
    let keys = Log::default();
    let agent = approving(ending(&keys, [broken(), Ok("Paid another."), broken(), Ok("Paid.")]));
    let mut run = agent.run("Pay.").await.unwrap();
    agent.say(&mut run, "Pay another.").await.unwrap();
    assert_eq!(states(&run), [Failed, Done]);
    let line = run.open_actions()[0].to_string();
    assert_eq!(line, r#"call_1 failed: pay {"amount":5} (the bank is closed)"#);
    expect_error(run.retry("call_2"), "is done");

    for (expected, steps) in [(Failed, 5), (Done, 6)] {
        run.retry("call_1").unwrap();
        agent.resume(&mut run).await.unwrap();
        assert_eq!((states(&run), run.spent.steps), (vec![expected, Done], steps));
    }
    expect_contains("what the model was told", "has a new result: \"Paid.", run.answer().unwrap());
    let keys = keys.lines();
    assert!(keys[0] == keys[2] && keys[0] == keys[3] && keys[0] != keys[1]);
    expect_contains("the history", "second attempt", &format!("{:?}", run.messages[3]));
}

#[tokio::test]
async fn an_unknown_outcome_is_not_made_known_by_a_retry_that_fails() {
    let agent = approving(ending(&Log::default(), [Err(ToolError::OutcomeUnknown), broken()]));
    let mut run = agent.run("Pay.").await.unwrap();
    run.retry("call_1").unwrap();
    agent.resume(&mut run).await.unwrap();
    assert_eq!(states(&run), [Unknown]);

    run.settle("call_1", "The bank has it.").unwrap();
    assert_eq!((states(&run), run.open_actions()), (vec![Settled], vec![]));
    expect_error(run.retry("call_1"), "is settled");
}

#[tokio::test]
async fn an_approved_action_whose_preview_then_fails_has_failed() {
    let looks = Log::default();
    let tool = pay(Log::default()).with_preview(move |_: serde_json::Value, _| {
        looks.add("");
        std::future::ready(if looks.lines().len() == 1 { Ok("Pay 5") } else { Err("locked") })
    });
    let agent = Agent::new(calling(payment(5)), "", Toolbox::from([tool]).with_deferred_approval());
    let mut run = agent.run("Pay.").await.unwrap();
    run.decide("call_1", Verdict::Approve).unwrap();
    assert_eq!(states(&run), [Approved]);
    agent.resume(&mut run).await.unwrap();
    assert_eq!(states(&run), [Failed]);
}

#[tokio::test]
async fn no_key_or_id_comes_again_after_the_history_is_replaced() {
    let keys = Log::default();
    let agent = approving(ending(&keys, [Ok("Paid."), Ok("Paid.")]));
    let mut run = agent.run("Pay.").await.unwrap();
    run.messages = vec![Message::System("A summary.".into())];
    let mut run = reload(&run);
    agent.say(&mut run, "Pay.").await.unwrap();
    assert_eq!(HashSet::<String>::from_iter(keys.lines()).len(), 2);
    assert_ne!(run.actions()[0].id, run.actions()[1].id);
    assert_eq!(run.messages[0], Message::System("A summary.".into()));
}

#[tokio::test]
async fn no_wrapper_gets_an_action_past_approval() {
    let paid = Log::default();
    let action =
        pay(paid.clone()).with_preview(async |_: serde_json::Value, _| Ok::<_, String>("Pay five"));
    let inner = action.clone();
    let by_hand = Tool::from_schema("pay", "", json!({}), move |arguments, context| {
        let inner = inner.clone();
        async move { inner.run_with(arguments, context).await }
    });
    let run = approving(by_hand).run("Pay.").await.unwrap();
    expect_contains("the result", "not approved", run.answer().unwrap());

    let wrapped =
        action.wrap(async |inner, arguments, context| inner.execute(arguments, context).await);
    let agent =
        Agent::new(calling(payment(5)), "", Toolbox::from([wrapped]).with_deferred_approval());
    let mut run = agent.run("Pay.").await.unwrap();
    assert_eq!((run.waiting()[0].preview.as_deref(), paid.lines().len()), (Some("Pay five"), 0));
    run.decide("call_1", Verdict::Approve).unwrap();
    agent.resume(&mut run).await.unwrap();
    assert_eq!(paid.lines(), ["5"]);
}

#[tokio::test]
async fn a_call_that_was_filtered_or_cut_off_before_its_arguments_is_not_run() {
    for (finish, arguments) in [(Finish::Filtered, "{}"), (Finish::CutOff, "")] {
        let (keys, mut reply) = (Log::default(), Reply::call("pay", arguments));
        reply.finish = finish;
        let tools = Toolbox::from([ending(&keys, [Ok("Paid.")])]);
        let tools = tools.with_approver(|_, _| Verdict::Approve);
        let run = Agent::new(calling(reply), "", tools).run("Pay.").await.unwrap();
        assert!(keys.lines().is_empty() && run.actions().is_empty());
    }
}
