//! An agent as another's tool.

use std::time::Duration;

use agent_loop::{ActionState, Agent, Budget, Reply, Run, Stop, Toolbox, Verdict};
use agent_tools::{Context, Notes, Tool, search_notes};
use serde_json::json;
use testkit::{expect_contains, tempfile::tempdir};

use crate::{Log, calling, pay, payment, reload, script, watched};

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
    assert_eq!((run.calls()[1].text(), run.calls_to("pay")), ("Paid 5.".into(), 1));
    let expected = ["calling clerk", "clerk > calling pay", "clerk > called pay", "called clerk"];
    assert_eq!(events.lines(), expected);
}

#[tokio::test]
async fn its_actions_are_refused_unless_someone_approves() {
    let paid = Log::default();
    let tools = Toolbox::from([clerk(&paid)]);
    let refusing = tools.clone().with_approver(|_, _| Verdict::Refuse("no".into()));
    for tools in [tools, refusing] {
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

#[tokio::test]
async fn an_action_two_agents_down_waits_across_a_restart_and_runs_once() {
    let paid = Log::default();
    let agent =
        lead(Toolbox::from([lead([clerk(&paid)]).into_tool("clerk", "")]).with_deferred_approval());
    let mut run = reload(&agent.run("Go.").await.unwrap());
    let [action] = &run.open_actions()[..] else { panic!("{:?}", run.open_actions()) };
    assert_eq!((&run.stop, &*action.id), (&Stop::AwaitingApproval, "call_1.1.call_1.1.call_1"));
    agent.resume(&mut run).await.unwrap();
    assert_eq!((&run.stop, paid.lines().len()), (&Stop::AwaitingApproval, 0));

    run.decide(&action.id, Verdict::Approve).unwrap();
    agent.resume(&mut run).await.unwrap();
    assert_eq!((run.answer(), paid.lines().len(), run.spent.steps), (Some("Paid 5."), 1, 6));
    assert_eq!(Vec::from_iter(run.actions().iter().map(|it| it.state)), [ActionState::Done]);
}

/// A tool that gives the clerk the same task twice, one after the other.
fn twice(clerk: Tool) -> Tool {
    Tool::from_schema("clerk", "", json!({}), move |task, context: Context| {
        let clerk = clerk.clone();
        async move {
            let first = clerk.run_with(task.clone(), context.clone()).await;
            Ok(format!("{first:?} {:?}", clerk.run_with(task, context).await))
        }
    })
}

#[tokio::test]
async fn agents_inside_a_tool_wait_in_turn_and_none_works_twice() {
    let paid = Log::default();
    let agent = lead(Toolbox::from([twice(clerk(&paid))]).with_deferred_approval());
    let mut run = agent.run("Go.").await.unwrap();
    for verdict in [Verdict::Approve, Verdict::Refuse("once is enough".into())] {
        let [action] = &run.waiting()[..] else { panic!("{:?}", run.waiting()) };
        run.decide(&action.id, verdict).unwrap();
        agent.resume(&mut run).await.unwrap();
    }
    for part in ["Paid 5.", "once is enough"] {
        expect_contains("the answer", part, run.answer().unwrap());
    }
    assert_eq!(paid.lines().len(), 1);

    // A tool with effects of its own cannot be run again, so it cannot wait.
    let risky = Toolbox::from([twice(clerk(&paid)).with_effects()]).with_deferred_approval();
    expect_contains("it", "cannot wait", lead(risky).run("Go.").await.unwrap().answer().unwrap());
}

#[tokio::test]
async fn waiting_for_an_approver_is_on_no_clock() {
    let tools = Toolbox::from([clerk(&Log::default())]).with_async_approver(async |_| {
        tokio::time::sleep(Duration::from_secs(3)).await;
        Verdict::Approve
    });
    let agent =
        lead(tools).with_budget(Budget { time: Duration::from_secs(3), ..Budget::default() });
    assert_eq!(agent.run("Go.").await.unwrap().answer(), Some("Paid 5."));
}

#[tokio::test]
async fn its_action_is_in_the_callers_file_before_it_starts_and_can_be_retried() {
    let (folder, attempts) = (tempdir().unwrap(), Log::default());
    let path = folder.path().join("run.json");
    let (file, log) = (path.clone(), attempts.clone());
    let flaky = pay(Log::default()).wrap(move |pay, arguments, context| {
        log.add(Run::load(&file).unwrap().actions().pop().unwrap().state);
        let arguments = if log.lines().len() == 1 { json!({}) } else { arguments };
        async move { pay.execute(arguments, context).await }
    });
    let clerk = Agent::new(calling(payment(5)), "", [flaky]).into_tool("clerk", "");
    let agent = lead(Toolbox::from([clerk]).with_approver(|_, _| Verdict::Approve));
    let mut run = agent.start();
    run.save(&path).unwrap();
    agent.say(&mut run, "Go.").await.unwrap();
    let [action] = &run.open_actions()[..] else { panic!("{:?}", run.open_actions()) };
    assert_eq!(action.state, ActionState::Failed);

    run.retry(&action.id).unwrap();
    agent.resume(&mut run).await.unwrap();
    assert_eq!(attempts.lines(), ["unknown", "unknown"]);
    assert_eq!(Run::load(&path).unwrap().open_actions(), []);
}

#[tokio::test]
async fn what_it_found_outlasts_its_step_limit() {
    let notes = Notes::parse("topic,note\na,Bells ring.\nb,Tyres roll.\nc,Wax lasts.").unwrap();
    let searches =
        ["a", "b", "c"].map(|topic| Reply::call("search_notes", json!({"topic": topic})));
    let reader = Agent::new(script(searches), "", [search_notes(notes)]);
    let reader = reader.with_budget(Budget { steps: 2, ..Budget::default() });
    let run = lead([reader.into_tool("clerk", "")]).run("Go.").await.unwrap();
    for part in ["did not finish", "step limit", "Bells ring.", "Tyres roll."] {
        expect_contains("what the lead read", part, run.answer().unwrap());
    }
}
