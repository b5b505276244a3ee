//! The tests that every store must pass.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use agent_loop::{
    ActionState, Agent, Cause, Message, Model, Reply, Run, RunError, RunStore, Runs, Toolbox,
    Verdict, Which,
};
use agent_tools::Tool;
use futures::future::join_all;
use tokio::sync::Semaphore;

/// Runs real agents on an empty store, and panics if it breaks a rule. It takes a few seconds.
///
/// Each call of `connect` must give a new connection to the same store, as a new process would get.
pub async fn check_store<Store: RunStore + 'static>(connect: impl AsyncFn() -> Store) {
    let mut processes = Vec::new();
    for _ in 0..4 {
        processes.push(Runs::new(connect().await));
    }
    a_run_is_saved_as_it_goes(&processes).await;
    a_stale_run_is_not_saved(&processes).await;
    an_owners_runs_come_in_pages(&processes).await;
    a_deleted_run_stays_deleted(&processes).await;
    of_several_approvals_at_once_one_acts(&processes).await;
    a_running_action_is_left_alone_and_a_cut_off_one_is_run_again(&processes).await;
}

/// An agent whose one action counts its starts, and then waits for a permit.
struct Desk {
    agent: Agent,
    starts: Arc<AtomicUsize>,
    permits: Arc<Semaphore>,
}

impl Desk {
    fn new(permits: usize) -> Self {
        let (starts, permits) = (Arc::<AtomicUsize>::default(), Arc::new(Semaphore::new(permits)));
        let state = (starts.clone(), permits.clone());
        let pay = Tool::from_schema("pay", "Pay.", serde_json::json!({}), move |_, _| {
            let (starts, permits) = state.clone();
            async move {
                starts.fetch_add(1, SeqCst);
                drop(permits.acquire().await);
                Ok("Paid.".into())
            }
        });
        let model = Model::from_fn(|request| match request.messages.last() {
            Some(Message::User(text)) if text == "Pay." => Ok(Reply::call("pay", "{}")),
            _ => Ok(Reply::text("Done.")),
        });
        let tools = Toolbox::from([pay.into_action().into_idempotent()]).with_deferred_approval();
        Self { agent: Agent::new(model, "Help.", tools), starts, permits }
    }

    async fn say(&self, runs: &Runs, name: &str, text: &str) -> Run {
        let mut run = runs.open(&self.agent, name).await.unwrap();
        self.agent.say(&mut run, text).await.unwrap();
        run
    }
}

async fn load(runs: &Runs, name: &str) -> Run {
    runs.load(name).await.unwrap().expect("a run that was saved is missing")
}

async fn approved(runs: &Runs, name: &str) -> Run {
    let mut run = load(runs, name).await;
    run.decide("call_1", Verdict::Approve).unwrap();
    run
}

async fn open_names(runs: &Runs) -> Vec<String> {
    runs.open_actions(None).await.unwrap().into_iter().map(|run| run.name).collect()
}

async fn a_run_is_saved_as_it_goes(processes: &[Runs]) {
    let (desk, name) = (Desk::new(1), "$it's; a náme");
    assert!(processes[0].load(name).await.unwrap().is_none());
    desk.say(&processes[0], name, "One \0 固 \"").await;
    let run = desk.say(&processes[1], name, "Two").await;
    assert_eq!(run.messages.len(), 5);
    assert_eq!(load(&processes[2], name).await.messages, run.messages);
    assert_eq!(open_names(&processes[0]).await, [""; 0]);
}

async fn a_stale_run_is_not_saved(processes: &[Runs]) {
    let desk = Desk::new(1);
    // First while the run is new, and then when it has been saved.
    for text in ["One", "Two"] {
        let mut stale = processes[0].open(&desk.agent, "stale").await.unwrap();
        let newer = desk.say(&processes[1], "stale", text).await;
        let error = desk.agent.say(&mut stale, "Late").await.unwrap_err();
        assert!(matches!(error.cause, Cause::Run(RunError::Changed(_))), "{error}");
        assert_eq!(load(&processes[0], "stale").await.messages, newer.messages);
    }
}

async fn an_owners_runs_come_in_pages(processes: &[Runs]) {
    let desk = Desk::new(1);
    let names = Vec::from_iter((0..=Runs::PAGE).map(|number| format!("page {number:03}")));
    let others = [("$bo", "page 000 of bo".to_owned())];
    for (owner, name) in names.iter().rev().map(|name| ("ann", name.clone())).chain(others) {
        let mut run = processes[0].open_for(owner, &desk.agent, &name).await.unwrap();
        run.checkpoint().await.unwrap();
    }
    let first = processes[1].owned_by("ann", None).await.unwrap();
    let second = processes[1].owned_by("ann", Some(&first[first.len() - 1].name)).await.unwrap();
    assert_eq!(first.len(), Runs::PAGE);
    assert_eq!(Vec::from_iter(first.into_iter().chain(second).map(|run| run.name)), names);
    let ownerless = processes[1].list(Which::OwnedBy(None), None).await.unwrap();
    assert!(!ownerless.is_empty() && ownerless.iter().all(|run| run.owner.is_none()));
}

async fn a_deleted_run_stays_deleted(processes: &[Runs]) {
    let desk = Desk::new(1);
    desk.say(&processes[0], "deleted", "Pay.").await;
    let mut copy = approved(&processes[0], "deleted").await;
    processes[1].delete("deleted").await.unwrap();
    let error = desk.agent.resume(&mut copy).await.unwrap_err();
    assert!(matches!(error.cause, Cause::Run(RunError::Deleted(_))), "{error}");
    assert!(processes[2].load("deleted").await.unwrap().is_none());
    assert_eq!((desk.starts.load(SeqCst), open_names(&processes[2]).await.len()), (0, 0));

    let mut namesake = desk.say(&processes[3], "deleted", "Pay.").await;
    assert!(namesake.decide("call_1", Verdict::Approve).is_err(), "a stale approval was taken");
    processes[0].delete("deleted").await.unwrap();
}

async fn of_several_approvals_at_once_one_acts(processes: &[Runs]) {
    for round in 0..10 {
        let (desk, name) = (Desk::new(1), format!("race {round}"));
        desk.say(&processes[0], &name, "Pay.").await;
        assert_eq!(open_names(&processes[1]).await, [name.as_str()]);

        let runs = join_all(processes.iter().map(|runs| approved(runs, &name))).await;
        let resumes = runs.into_iter().map(|mut run| {
            let agent = desk.agent.clone();
            tokio::spawn(async move { agent.resume(&mut run).await.is_ok() })
        });
        let successes = join_all(resumes).await.into_iter().filter(|it| *it.as_ref().unwrap());
        assert_eq!((successes.count(), desk.starts.load(SeqCst)), (1, 1));
        assert_eq!(open_names(&processes[1]).await, [""; 0]);
    }
}

async fn a_running_action_is_left_alone_and_a_cut_off_one_is_run_again(processes: &[Runs]) {
    let desk = Desk::new(0);
    desk.say(&processes[0], "cut", "Pay.").await;
    let (agent, mut run) = (desk.agent.clone(), approved(&processes[0], "cut").await);
    let paying = tokio::spawn(async move { agent.resume(&mut run).await });
    while desk.starts.load(SeqCst) == 0 {
        assert!(!paying.is_finished(), "the action never started");
        tokio::task::yield_now().await;
    }
    let error = desk.agent.resume(&mut load(&processes[1], "cut").await).await.unwrap_err();
    assert!(matches!(error.cause, Cause::Run(RunError::Busy(_))), "{error}");
    assert_eq!(desk.starts.load(SeqCst), 1);

    paying.abort();
    assert!(paying.await.is_err());
    assert_eq!(open_names(&processes[1]).await, ["cut"]);
    desk.permits.add_permits(1);
    // A dropped turn saves once more in the background, and its last heartbeat may be on its way.
    // Either can arrive after the load, and is then a sign of life.
    for late_saves in 0.. {
        let mut run = load(&processes[1], "cut").await;
        assert_eq!(run.actions()[0].state, ActionState::Unknown);
        let Err(error) = desk.agent.resume(&mut run).await else { break };
        assert!(late_saves < 2 && matches!(error.cause, Cause::Run(RunError::Busy(_))), "{error}");
    }
    assert_eq!(load(&processes[2], "cut").await.actions()[0].state, ActionState::Done);
}
