//! An action runs only when it is approved, and then at most once.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use agent_loop::{Agent, Reply, Run, Stop, Toolbox, Verdict};
use agent_tools::{Tool, ToolError, tool};
use serde_json::{Value, json};
use testkit::{expect_contains, tempfile::tempdir};

use crate::{Log, calling, expect_error, pay, payment};

fn deferring(calls: Reply, tools: impl Into<Toolbox>) -> Agent {
    Agent::new(calling(calls), "Help.", tools.into().with_deferred_approval())
}

async fn approved(agent: &Agent, path: &Path) -> Run {
    let mut run = agent.run("Pay.").await.unwrap();
    run.decide(&run.waiting()[0].id, Verdict::Approve).unwrap();
    run.save(path).unwrap();
    run
}

#[tokio::test]
async fn each_call_runs_when_it_is_approved_and_the_model_waits_for_all() {
    let paid = Log::default();
    let calls = payment(1).and_call("pay", r#"{"amount": "2"}"#).and_call("pay", "{}");
    let agent = deferring(calls, [pay(paid.clone())]);
    let mut run = agent.run("Pay.").await.unwrap();
    let [first, second] = &run.waiting()[..] else { panic!("a call that cannot run needs no one") };
    assert_eq!(second.arguments, json!({"amount": 2}));

    run.decide(&second.id, Verdict::Approve).unwrap();
    expect_error(run.decide(&second.id, Verdict::Refuse("no".into())), "decided already");
    agent.resume(&mut run).await.unwrap();
    assert_eq!((&run.stop, paid.lines().len()), (&Stop::AwaitingApproval, 1));

    run.decide(&first.id, Verdict::Refuse("too little".into())).unwrap();
    for _ in 0..2 {
        agent.resume(&mut run).await.unwrap();
    }
    assert_eq!((paid.lines(), run.spent.steps), (vec!["2".into()], 2));
    expect_contains("the refusal", "too little", &run.tool_calls[0].text());
}

#[tokio::test]
async fn an_approval_lapses_when_the_preview_changes() {
    let (paid, price) = (Log::default(), Arc::new(AtomicU32::new(10)));
    let asked = Arc::clone(&price);
    let tool = pay(paid.clone()).with_preview(move |_: Value, _| {
        std::future::ready(Ok::<_, String>(format!("It costs {}.", asked.load(Relaxed))))
    });
    let (agent, folder) = (deferring(payment(1), [tool]), tempdir().unwrap());
    let mut run = approved(&agent, &folder.path().join("run.json")).await;
    price.store(99, Relaxed);
    agent.resume(&mut run).await.unwrap();
    assert_eq!(
        (run.waiting()[0].preview.as_deref(), paid.lines().len()),
        (Some("It costs 99."), 0)
    );
}

#[tokio::test]
async fn an_async_approver_sees_the_call_and_tools_see_the_context() {
    /// Say whose call this is.
    #[tool(action)]
    fn whose(#[context] customer: &u32) -> u32 {
        *customer
    }
    let tools = Toolbox::from([whose()]).with_async_approver(async |call| {
        tokio::task::yield_now().await;
        if call.tool == "whose" { Verdict::Approve } else { Verdict::Refuse("what?".into()) }
    });
    let agent = Agent::new(calling(Reply::call("whose", "")), "", tools).with_context(7_u32);
    assert_eq!(agent.run("Who?").await.unwrap().answer(), Some("7"));
}

#[tokio::test(flavor = "multi_thread")]
async fn of_many_resumes_at_once_one_acts() {
    let (paid, folder) = (Log::default(), tempdir().unwrap());
    let (agent, path) =
        (deferring(payment(5), [pay(paid.clone())]), folder.path().join("run.json"));
    approved(&agent, &path).await;

    let mut resumes = tokio::task::JoinSet::new();
    for mut run in [(); 8].map(|()| Run::load(&path).unwrap()) {
        let agent = agent.clone();
        resumes.spawn(async move { agent.resume(&mut run).await });
    }
    let successes = resumes.join_all().await.into_iter().flatten().count();
    assert_eq!((successes, paid.lines().len()), (1, 1));
    assert_eq!(Run::load(&path).unwrap().tool_calls[0].text(), "Paid 5.");
}

#[tokio::test]
async fn an_action_does_not_start_if_the_run_cannot_be_saved_first() {
    let (paid, folder) = (Log::default(), tempdir().unwrap());
    let agent = deferring(payment(5), [pay(paid.clone())]);
    let mut run = approved(&agent, &folder.path().join("run.json")).await;
    let lock = folder.path().join("run.json.lock");
    fs::remove_file(&lock).and_then(|()| fs::create_dir(&lock)).unwrap();
    expect_error(agent.resume(&mut run).await, "cannot use");
    assert_eq!(paid.lines().len(), 0);

    fs::remove_dir(&lock).unwrap();
    agent.resume(&mut run).await.unwrap();
    assert_eq!(run.answer(), Some("Paid 5."));
}

/// Leaves a mark, and then never returns.
fn hanging_payment(marks: PathBuf) -> Tool {
    let pay = move |_, _| {
        let count = fs::read_dir(&marks).unwrap().count();
        fs::write(marks.join(count.to_string()), "").unwrap();
        std::future::pending()
    };
    Tool::from_schema("pay", "Pay.", json!({}), pay).into_action()
}

#[tokio::test]
async fn after_a_kill_in_the_action_its_outcome_is_unknown_and_it_is_not_repeated() {
    let agent = |folder: &Path| deferring(payment(5), [hanging_payment(folder.join("marks"))]);
    // The process that is killed is this same test.
    if let Some(folder) = std::env::var_os("RESUME_IN").map(PathBuf::from) {
        let mut run = Run::load(folder.join("run.json")).unwrap();
        return agent(&folder).resume(&mut run).await.unwrap();
    }
    let folder = tempdir().unwrap();
    let (path, marks) = (folder.path().join("run.json"), folder.path().join("marks"));
    fs::create_dir(&marks).unwrap();
    let (agent, payments) = (agent(folder.path()), || fs::read_dir(&marks).unwrap().count());
    let mut stale = approved(&agent, &path).await;

    let mut child = Command::new(std::env::current_exe().unwrap());
    child.arg("after_a_kill_in_the_action").env("RESUME_IN", folder.path()).stdout(Stdio::null());
    let mut child = child.spawn().unwrap();
    while payments() == 0 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    let meanwhile = agent.resume(&mut Run::load(&path).unwrap()).await;
    child.kill().and_then(|()| child.wait()).unwrap();
    expect_error(meanwhile, "in use by another run");

    expect_error(agent.resume(&mut stale).await, "saved by another run");
    let mut run = Run::load(&path).unwrap();
    agent.resume(&mut run).await.unwrap();
    assert_eq!((&run.tool_calls[0].result, payments()), (&Err(ToolError::OutcomeUnknown), 1));
    expect_contains("what the model read", "Do not repeat it", run.answer().unwrap());
    assert_eq!(run.open_actions()[0].state, agent_loop::ActionState::Unknown);
}
