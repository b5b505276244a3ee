//! Many turns: their budgets, their file, and what is sent of them.

use std::fs;

use agent_loop::{
    ActionState, Agent, Budget, Event, Message, Model, ModelError, Reply, Run, Stop, Toolbox,
    Usage, Verdict,
};
use agent_tools::http::Http;
use serde_json::json;
use testkit::{Server, chat, tempfile::tempdir};

use crate::{Log, calling, expect_error, pay, payment, script};

#[tokio::test]
async fn each_turn_has_its_own_budget() {
    let agent = Agent::new(script([Reply::text("Hi.")]), "", []);
    let agent = agent.with_budget(Budget { steps: 1, ..Budget::default() });
    let mut run = agent.start();
    for _ in 0..20 {
        agent.say(&mut run, "Hello.").await.unwrap();
        assert_eq!(run.answer(), Some("Hi."));
    }
    assert_eq!((run.spent.steps, run.this_turn().steps), (20, 1));
}

#[tokio::test]
async fn an_error_after_an_action_leaves_the_action_and_its_cost_in_the_run() {
    let paid = Log::default();
    let tools = Toolbox::from([pay(paid.clone())]).with_approver(|_, _| Verdict::Approve);
    let failing = Model::from_fn(|request| match request.messages.len() {
        2 => Ok(payment(5)),
        _ => Err(ModelError::other("the service is down")),
    });
    let error = Agent::new(failing, "", tools.clone()).run("Pay.").await.unwrap_err();
    assert_eq!(format!("{error:?}"), "the service is down");
    let mut run = *error.run.unwrap();
    assert_eq!((&run.stop, run.tool_calls[0].text()), (&Stop::Unfinished, "Paid 5.".into()));
    assert!(run.spent.steps == 2 && run.spent.usage.total_tokens > 0);

    Agent::new(calling(payment(5)), "", tools).resume(&mut run).await.unwrap();
    assert_eq!((run.answer(), paid.lines().len()), (Some("Paid 5."), 1));
}

#[tokio::test]
async fn a_cancelled_request_is_paid_for_and_the_conversation_goes_on() {
    let stalled = testkit::Reply::Stall(chat::delta(json!({"content": "Wel"})));
    let server = Server::start([stalled, chat::answer("Yes.")]);
    let (shown, mut is_shown) = tokio::sync::mpsc::unbounded_channel();
    let agent = Agent::new(Model::at(&Http::live(), server.url(), "m").with_streaming(), "", [])
        .with_observer(move |event| _ = matches!(event, Event::Text(_)).then(|| shown.send(())));
    let mut run = agent.start();
    tokio::select! {
        _ = is_shown.recv() => {}
        _ = agent.say(&mut run, "Hello?") => panic!("the reply ended"),
    }
    assert_eq!((&run.stop, run.messages[2].text()), (&Stop::Cancelled, Some("Wel")));
    assert!(run.spent.usage.prompt_tokens > 0 && !run.spent.time.is_zero());
    agent.say(&mut run, "Still there?").await.unwrap();
    assert_eq!(run.answer(), Some("Yes."));
}

#[tokio::test]
async fn signatures_and_reasoning_outlast_a_save_and_go_only_where_they_belong() {
    let call = json!({"id": "a", "function": {"name": "x"}, "extra_content": {"signature": "s"}});
    let message = json!({"reasoning_content": "Hm.", "tool_calls": [call]});
    let own = Server::start([chat::completion(message, "stop"), chat::answer("Done.")]);
    let other = Server::start([chat::answer("Done.")]);
    let agent =
        |server: &Server, name| Agent::new(Model::at(&Http::live(), server.url(), name), "", []);
    let folder = tempdir().unwrap();
    let path = folder.path().join("run.json");
    agent(&own, "m").run("Go.").await.unwrap().save(&path).unwrap();

    for (server, model, expected) in [
        (&own, "m", json!(["Hm.", {"signature": "s"}])),
        (&other, "m", json!([null, {"signature": "s"}])),
        (&other, "another", json!([null, null])),
    ] {
        agent(server, model).say(&mut Run::load(&path).unwrap(), "Again.").await.unwrap();
        let sent = &server.requests().pop().unwrap().body["messages"][2];
        assert_eq!(
            json!([sent["reasoning_content"], sent["tool_calls"][0]["extra_content"]]),
            expected
        );
    }
}

#[test]
fn a_file_that_is_not_this_runs_own_is_named_and_left_alone() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("run.json");
    let whole = serde_json::to_string(&Run::new("Help.")).unwrap();
    for (content, cause) in [
        (&whole[..whole.len() / 2], "not a saved conversation"),
        (r#"{"version": 1, "exchanges": []}"#, "not a saved conversation"),
        (&whole.replace(r#""version":3"#, r#""version":5"#), "format version 5"),
        (r#"{"messages": 5, "version": 4}"#, "format version 4"),
    ] {
        fs::write(&path, content).unwrap();
        expect_error(Run::load(&path), cause);
        expect_error(Run::new("").save(&path), cause);
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    fs::write(&path, whole).unwrap();
    let (mut first, mut second) = (Run::load(&path).unwrap(), Run::load(&path).unwrap());
    first.messages.push(Message::User("First.".into()));
    first.save(folder.path().join("copy.json")).unwrap();
    first.save(&path).unwrap();
    expect_error(second.save(&path), "saved by another run");
    assert_eq!(Run::load(&path).unwrap().messages, first.messages);
}

/// A run in format 1. Every later release must open this text as it stands.
#[tokio::test]
async fn a_run_in_format_1_opens_whole_and_resumes() {
    let text = include_str!("run-format-1.json");
    let mut run: Run = serde_json::from_str(text).unwrap();
    let mut stored: serde_json::Value = text.parse().unwrap();
    let spent = serde_json::from_value(stored["spent"].take()).unwrap();
    assert_eq!((json!(run.messages), run.spent), (stored["messages"].take(), spent));
    let calls = Vec::from_iter(run.calls().into_iter().map(|called| &called.call.name));
    assert_eq!(calls, ["pay", "send", "pay"]);
    let states = Vec::from_iter(run.actions().into_iter().map(|action| action.state));
    assert_eq!(states, [ActionState::Refused, ActionState::Waiting]);
    assert_eq!(json!(crate::reload(&run)), json!(run));
    assert_eq!(run.calls_this_turn().len(), 1);

    run.decide("call_2", Verdict::Approve).unwrap();
    Agent::new(calling(payment(1)), "", [pay(Log::default())]).resume(&mut run).await.unwrap();
    assert_eq!((run.answer(), run.spent.steps, run.this_turn().steps), (Some("Paid 7."), 4, 2));
}

#[tokio::test]
async fn an_old_conversation_gets_the_agents_present_instructions() {
    let echo = Model::from_fn(|request| Ok(Reply::text(format!("{:?}", request.messages[0]))));
    let mut run =
        crate::reload(&Agent::new(echo.clone(), "Be rude.", []).run("Hi.").await.unwrap());
    Agent::new(echo, "Be kind.", []).say(&mut run, "Hi.").await.unwrap();
    assert_eq!(run.answer(), Some(r#"System("Be kind.")"#));
}

#[tokio::test]
async fn a_turn_is_estimated_only_if_one_of_its_own_replies_was() {
    let mut counted = Reply::text("Two.");
    counted.usage = Some(Usage::new(7, 3));
    let agent = Agent::new(script([Reply::text("One."), counted]), "", []);
    let mut run = agent.run("Hi.").await.unwrap();
    assert!(run.this_turn().usage.estimated);
    agent.say(&mut run, "Hi.").await.unwrap();
    assert_eq!(run.this_turn().usage.to_string(), "10 tokens");
}

#[test]
fn a_file_past_the_limit_is_refused_by_naming_the_limit() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("run.json");
    fs::File::create(&path).unwrap().set_len(300 << 20).unwrap();
    expect_error(Run::load(&path), "is over 256 MiB");
}

#[test]
fn the_draft_of_a_save_that_was_killed_goes_at_the_next_save() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("run.json.tmp"), "{").unwrap();
    Run::new("").save(folder.path().join("run.json")).unwrap();
    let mut names =
        Vec::from_iter(fs::read_dir(&folder).unwrap().map(|it| it.unwrap().file_name()));
    names.sort();
    assert_eq!(names, ["run.json", "run.json.lock"]);
}

#[tokio::test]
async fn events_serialise() {
    let events = Log::default();
    let log = events.clone();
    let tools = Toolbox::from([pay(Log::default())]).with_approver(|_, _| Verdict::Approve);
    let agent = Agent::new(calling(payment(5)), "", tools);
    agent.with_observer(move |event| log.add(json!(event))).run("Pay.").await.unwrap();
    let events: Vec<serde_json::Value> =
        events.lines().iter().map(|it| it.parse().unwrap()).collect();
    let kinds = Vec::from_iter(events.iter().map(|it| it["event"].as_str().unwrap()));
    assert_eq!(kinds, ["asking", "replied", "calling", "called", "asking", "replied", "stopped"]);
    assert_eq!(events[3]["data"]["action"]["state"], "done");
    assert_eq!(events[6]["data"]["answer"], "Paid 5.");
}
