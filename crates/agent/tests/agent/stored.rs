//! A run in a store, while other things happen to it.

use std::{fs, sync::Arc, time::Duration};

use agent_loop::{
    ActionState, Agent, Error, Flow, Folder, Hook, Record, Reply, Run, RunStore, Runs, Stop,
    StoreError, ToolCall, Toolbox, Turn, Verdict, Which, async_trait,
};
use agent_tools::{LockedFile, Output, Tool, ToolError};
use serde_json::json;
use testkit::{expect_contains, tempfile::tempdir};
use tokio::sync::{Notify, RwLock};

use crate::{Log, calling, expect_error, look, pay, payment, script};

/// A tool that says when it has started, and then waits to be let go.
fn held(name: &str) -> (Tool, Arc<[Notify; 2]>) {
    let signals = Arc::new([Notify::new(), Notify::new()]);
    let own = signals.clone();
    let tool = Tool::from_schema(name, "", json!({}), move |_, _| {
        let own = own.clone();
        async move {
            own[0].notify_one();
            own[1].notified().await;
            Ok("Paid.".into())
        }
    });
    (tool, signals)
}

fn approving(reply: Reply, tools: impl Into<Toolbox>) -> Agent {
    Agent::new(calling(reply), "", tools.into().with_approver(|_, _| Verdict::Approve))
}

/// A process whose saves wait for as long as someone holds the lock, as if it were paused.
struct Pausable(Folder, Arc<RwLock<()>>);

#[async_trait]
impl RunStore for Pausable {
    async fn load(&self, name: &str) -> Result<Option<String>, StoreError> {
        self.0.load(name).await
    }

    async fn save(
        &self,
        name: &str,
        record: &Record,
        previous: Option<&str>,
    ) -> Result<bool, StoreError> {
        let _running = self.1.read().await;
        self.0.save(name, record, previous).await
    }

    async fn delete(&self, name: &str) -> Result<(), StoreError> {
        self.0.delete(name).await
    }

    async fn list(
        &self,
        which: Which<'_>,
        after: &str,
        limit: usize,
    ) -> Result<Vec<(String, String)>, StoreError> {
        self.0.list(which, after, limit).await
    }
}

#[tokio::test]
async fn an_action_that_takes_effect_after_it_was_settled_is_listed() {
    let (folder, (tool, signals), pause) =
        (tempdir().unwrap(), held("pay"), Arc::new(RwLock::new(())));
    let agent = approving(payment(5), [tool.into_action()]);
    let own = Runs::new(Pausable(Folder::new(folder.path()), pause.clone()));
    let mut run = own.open(&agent, "run").await.unwrap();
    let paying = tokio::spawn(async move { agent.say(&mut run, "Pay.").await });
    signals[0].notified().await;

    let (paused, runs) = (pause.write().await, Runs::new(Folder::new(folder.path())));
    let mut run = runs.load("run").await.unwrap().unwrap();
    run.settle("call_1", "Paid in cash.").unwrap();
    run.checkpoint().await.unwrap();
    drop(paused);
    signals[1].notify_one();
    expect_error(paying.await.unwrap(), "saved by another run");

    let line = runs.open_actions(None).await.unwrap()[0].open_actions[0].to_string();
    assert_eq!(
        line,
        r#"call_1 took effect late: pay {"amount":5} (it was settled: Paid in cash.)"#
    );
    let mut run = runs.load("run").await.unwrap().unwrap();
    expect_error(run.retry("call_1"), "is late");
    run.settle("call_1", "Taken back.").unwrap();
}

#[tokio::test]
async fn the_heartbeat_goes_on_while_a_hook_is_slow() {
    struct Stuck;
    #[async_trait]
    impl Hook for Stuck {
        async fn after_call(
            &self,
            _: &mut Turn<'_>,
            _: &ToolCall,
            _: &mut Result<Output, ToolError>,
        ) -> Result<Flow, Error> {
            std::future::pending().await
        }
    }
    let (folder, (tool, signals)) = (tempdir().unwrap(), held("pay"));
    let agent =
        approving(payment(5).and_call("look", ""), [tool.into_action(), look()]).with_hook(Stuck);
    let runs = Runs::new(Folder::new(folder.path()));
    let _working = agent.stream(runs.open(&agent, "run").await.unwrap(), Some("Pay."));
    signals[0].notified().await;
    expect_error(runs.load("run").await.unwrap().unwrap().checkpoint().await, "in use");
    expect_error(
        Run::load(folder.path().join("run")).unwrap().save(folder.path().join("run")),
        "run",
    );
}

#[test]
fn a_save_does_not_wait_for_a_file_that_is_locked() {
    let (folder, mut run) = (tempdir().unwrap(), Run::new(""));
    let path = folder.path().join("run.json");
    run.save(&path).unwrap();
    let lock = LockedFile::lock(&path).unwrap();
    expect_error(run.save(&path), "in use");
    drop(lock);
    run.save(&path).unwrap();
}

#[tokio::test]
async fn a_turn_that_is_dropped_is_saved_as_cancelled_with_the_results_that_it_had() {
    let (folder, (slow, _signals)) = (tempdir().unwrap(), held("slow"));
    let (runs, first_result) = (Runs::new(Folder::new(folder.path())), Arc::new(Notify::new()));
    let (events, seen, notify) = (Log::default(), Log::default(), first_result.clone());
    let [log, second] = [events.clone(), seen.clone()];
    let agent = approving(Reply::call("slow", "").and_call("look", ""), [slow, look()])
        .with_observer(move |event| log.add(json!(event)["event"].as_str().unwrap()))
        .with_observer(move |event| {
            second.add("");
            matches!(event, agent_loop::Event::Called(_)).then(|| notify.notify_one());
        });
    let mut run = runs.open(&agent, "run").await.unwrap();
    tokio::select! {
        () = first_result.notified() => {}
        _ = agent.say(&mut run, "Look.") => panic!("the slow call ended"),
    }
    assert_eq!(events.lines(), ["asking", "replied", "calling", "calling", "called", "stopped"]);
    assert_eq!(seen.lines().len(), 6, "each observer is called");

    let saved = async {
        loop {
            match runs.load("run").await.unwrap().unwrap() {
                run if run.stop == Stop::Cancelled => return run,
                _ => tokio::task::yield_now().await,
            }
        }
    };
    let saved = tokio::time::timeout(Duration::from_secs(60), saved).await.unwrap();
    assert_eq!((saved.tool_calls[1].text(), saved.spent.usage.requests), ("A bell.".into(), 1));
    run.checkpoint().await.unwrap();
}

#[tokio::test]
async fn a_run_that_cannot_be_read_is_named_and_hides_no_other() {
    let folder = tempdir().unwrap();
    let runs = Runs::new(Folder::new(folder.path()));
    let agent = Agent::new(
        calling(payment(5)),
        "",
        Toolbox::from([pay(Log::default())]).with_deferred_approval(),
    );
    agent.say(&mut runs.open_for("ann", &agent, "b").await.unwrap(), "Pay.").await.unwrap();
    fs::write(folder.path().join("a"), "{").unwrap();

    let [damaged, whole] = &runs.open_actions(None).await.unwrap()[..] else {
        panic!("two are listed")
    };
    expect_contains(
        "the problem",
        "a is not a saved conversation",
        damaged.problem.as_ref().unwrap(),
    );
    assert_eq!((whole.open_actions[0].state, &*whole.title), (ActionState::Waiting, "Pay."));
    expect_error(runs.delete("a").await, "left as it is");
    expect_error(runs.open_for("bo", &agent, "b").await, "someone else's");
}

#[tokio::test]
async fn a_large_result_is_paged_written_once_and_deleted_with_its_run() {
    let rows = Tool::from_schema_with_data("rows", "", json!({}), async |_, _| {
        let mut output =
            Output::from(String::from_iter((0..50_000).map(|row| format!("row {row}\n"))));
        output.data = Some(json!(Vec::from_iter(0..50_000)));
        Ok(output)
    });
    let more = Reply::call("read_more", json!({"call": "call_1", "from": 488_880}));
    let model = script([Reply::call("rows", ""), Reply::text("Many."), more, Reply::text("Read.")]);
    let (agent, folder) = (Agent::new(model, "", [rows]), tempdir().unwrap());
    let runs = Runs::new(Folder::new(folder.path()));
    agent.say(&mut runs.open(&agent, "run").await.unwrap(), "All of them.").await.unwrap();

    let files = || Vec::from_iter(fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()));
    let attachment =
        files().into_iter().find(|it| it.extension() == Some("result".as_ref())).unwrap();
    let written = || fs::metadata(&attachment).unwrap().modified().unwrap();
    let (before, mut run) = (written(), runs.open(&agent, "run").await.unwrap());
    agent.say(&mut run, "And the last?").await.unwrap();

    expect_contains(
        "the first page",
        "has 50000 lines and 488890 bytes",
        &run.tool_calls[0].text(),
    );
    assert_eq!(run.tool_calls[1].text(), "row 49999\n");
    assert_eq!(run.tool_calls[0].data.as_ref().unwrap()[49_999], 49_999);
    assert!(written() == before && fs::metadata(folder.path().join("run")).unwrap().len() < 40_000);
    assert_eq!(run.tool_calls[0].whole_text().map(str::len), Some(488_890));
    let elsewhere = tempdir().unwrap();
    fs::copy(folder.path().join("run"), elsewhere.path().join("run")).unwrap();
    let copy = Run::load(elsewhere.path().join("run")).unwrap();
    assert_eq!(copy.tool_calls[0].whole_text(), None, "a first page is not the whole");

    runs.delete("run").await.unwrap();
    expect_error(run.checkpoint().await, "has been deleted");
    let left = files().into_iter().map(|it| it.file_name().unwrap().to_str().unwrap().to_owned());
    let left = Vec::from_iter(left.filter(|name| !name.contains(".deleted")));
    assert_eq!(left, [""; 0], "only the mark of the deletion stays");
}

#[tokio::test]
async fn a_verdict_on_a_deleted_runs_action_cannot_reach_a_new_run_of_the_same_name() {
    let (folder, paid) = (tempdir().unwrap(), Log::default());
    let runs = Runs::new(Folder::new(folder.path()));
    let clerk = Agent::new(calling(payment(5)), "", [pay(paid.clone())]).into_tool("clerk", "");
    let tools = Toolbox::from([pay(paid.clone()), clerk]).with_deferred_approval();
    let agent = Agent::new(calling(payment(9).and_call("clerk", r#"{"task": "Pay."}"#)), "", tools);

    let mut stale: Vec<String> = Vec::new();
    for _ in 0..3 {
        runs.delete("run").await.unwrap();
        agent.say(&mut runs.open(&agent, "run").await.unwrap(), "Pay.").await.unwrap();
        let mut run = runs.load("run").await.unwrap().unwrap();
        for id in &stale {
            expect_error(run.decide(id, Verdict::Approve), "no call with the id");
        }
        for action in run.waiting() {
            run.decide(&action.id, Verdict::Approve).unwrap();
            stale.push(action.id);
        }
        agent.resume(&mut run).await.unwrap();
    }
    assert_eq!(stale[..2], ["call_1", "call_2.1.call_1"]);
    assert_eq!(paid.lines().len(), 6);
    assert_eq!(runs.list_all(Which::Open).await.unwrap(), []);
    assert_eq!(runs.list_all(Which::OwnedBy(None)).await.unwrap().len(), 1);
}
