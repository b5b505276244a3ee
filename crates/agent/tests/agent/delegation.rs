//! An agent as another's tool.

use agent_loop::{Agent, Budget, Reply, Toolbox, Verdict};
use agent_tools::Tool;
use testkit::expect_contains;

use crate::{Log, calling, pay, payment, script, watched};

const TASK: &str = r#"{"task": "Pay."}"#;

fn clerk(paid: &Log) -> Tool {
    Agent::new(calling(payment(5)), "Pay.", [pay(paid.clone())]).into_tool("clerk", "Pays.")
}

fn lead(tools: impl Into<Toolbox>) -> Agent {
    Agent::new(calling(Reply::call("clerk", TASK)), "Lead.", tools)
}

#[tokio::test]
async fn its_cost_events_and_calls_reach_the_parent() {
    let paid = Log::default();
    let tools = Toolbox::from([clerk(&paid)]).with_approver(|_, _| Verdict::Approve);
    let (agent, events) = watched(lead(tools));
    let run = agent.run("Go.").await.unwrap();

    assert_eq!((run.answer(), run.spent.steps, run.spent.tool_calls), (Some("Paid 5."), 4, 2));
    assert_eq!(run.tool_calls[0].inner[0].text(), "Paid 5.");
    let expected = ["calling clerk", "clerk > calling pay", "clerk > called pay", "called clerk"];
    assert_eq!(events.lines(), expected);
}

#[tokio::test]
async fn its_actions_are_refused_unless_someone_can_be_asked_now() {
    let paid = Log::default();
    let tools = Toolbox::from([clerk(&paid)]);
    let refusing = tools.clone().with_approver(|_, _| Verdict::Refuse("no".into()));
    for tools in [tools.clone(), tools.with_deferred_approval(), refusing] {
        expect_contains(
            "it",
            "not approved",
            lead(tools).run("Go.").await.unwrap().answer().unwrap(),
        );
    }
    expect_contains("a direct call", "not approved", &clerk(&paid).call(TASK).await.unwrap());
    assert_eq!(paid.lines().len(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn agents_at_work_together_and_within_each_other_share_one_budget() {
    let endless = Agent::new(script([Reply::call("nothing", "")]), "", []).into_tool("clerk", "");
    let middle = Agent::new(script([Reply::call("clerk", TASK)]), "", [endless]);
    let three = Reply::call("clerk", TASK).and_call("clerk", TASK).and_call("clerk", TASK);
    let agent = Agent::new(calling(three), "", [middle.into_tool("clerk", "")]);

    let run = agent.clone().run("Go.").await.unwrap();
    assert_eq!(run.spent.steps, Budget::default().steps);
    expect_contains("the answer", "step limit", run.answer().unwrap());

    let run =
        agent.with_budget(Budget { tokens: 400, steps: 100, ..Budget::default() }).run("Go.").await;
    assert_eq!(run.unwrap().stop.code(), "max_tokens");
}
