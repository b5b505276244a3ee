//! Many turns: their budgets, their file, and what is sent of them.

use std::fs;

use agent_loop::{
    Agent, Budget, Error, Event, Message, Model, Reply, Run, Stop, Toolbox, Verdict, keep_within,
};
use agent_tools::{Tool, http::Http};
use serde_json::json;
use testkit::{Server, chat, tempfile::tempdir};

use crate::{Log, calling, expect_error, pay, payment, script};

#[tokio::test]
async fn each_turn_has_its_own_budget_and_a_follow_up_shares_one() {
    let agent = Agent::new(script([Reply::text("Hi.")]), "", []);
    let agent = agent.with_budget(Budget { steps: 1, ..Budget::default() });
    let mut run = agent.start();
    for _ in 0..20 {
        agent.say(&mut run, "Hello.").await.unwrap();
        assert_eq!(run.answer(), Some("Hi."));
    }
    assert_eq!((run.spent.steps, run.this_turn().steps), (20, 1));
    assert_eq!(agent.follow_up(run, "More.").await.unwrap().stop.code(), "max_steps");
}

#[tokio::test]
async fn an_error_after_an_action_leaves_the_action_and_its_cost_in_the_run() {
    let paid = Log::default();
    let tools = Toolbox::from([pay(paid.clone())]).with_approver(|_, _| Verdict::Approve);
    let failing = Model::from_fn(|request| match request.messages.len() {
        2 => Ok(payment(5)),
        _ => Err(Error::other("the service is down")),
    });
    let mut run = Run::new("Help.");
    expect_error(Agent::new(failing, "", tools.clone()).say(&mut run, "Pay.").await, "is down");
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
    assert_eq!((run.answer(), run.messages.len()), (None, 2));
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
        (&whole.replace(r#""version":1"#, r#""version":2"#), "format version 2"),
        (r#"{"messages": 5, "version": 3}"#, "format version 3"),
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
    assert_eq!(json!(run), text.parse::<serde_json::Value>().unwrap());

    run.decide("call_2", Verdict::Approve).unwrap();
    Agent::new(calling(payment(1)), "", [pay(Log::default())]).resume(&mut run).await.unwrap();
    assert_eq!((run.answer(), run.spent.steps, run.this_turn().steps), (Some("Paid 7."), 4, 2));
}

#[tokio::test]
async fn the_view_stays_within_its_tokens_and_always_holds_the_question() {
    let read = Tool::from_schema("read", "Read.", json!({}), async |arguments, _| {
        Ok("word ".repeat(arguments["words"].as_u64().unwrap() as usize))
    });
    let calls = [10, 60, 60, 60, 2_000].map(|words| Reply::call("read", json!({"words": words})));
    let turn = || calls.clone().into_iter().chain([Reply::text("Read.")]);
    let agent = Agent::new(script(turn().chain(turn())), "Help.", [read]);
    let agent = agent.with_view(keep_within(300)).with_observer(|event| {
        if let Event::Asking { step, messages, .. } = event {
            let bytes: usize = messages.iter().map(|it| it.to_json().to_string().len()).sum();
            assert!(bytes <= 1_200, "{messages:?}");
            assert!(matches!(messages, [Message::System(_), Message::User(_), ..]));
            assert_eq!(matches!(messages.last(), Some(Message::Tool(..))), step > 1);
        }
    });
    let mut run = agent.start();
    for _ in 0..2 {
        agent.say(&mut run, "Read.").await.unwrap();
    }
    assert_eq!((run.messages.len(), run.tool_calls[4].text().len()), (25, 10_000), "all is kept");
}
