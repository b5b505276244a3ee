//! Whatever happens, and wherever a run is cut short, saved or trimmed, its history is valid.

use std::{
    collections::HashSet,
    sync::{Arc, LazyLock, Mutex},
    time::Duration,
};

use agent_loop::{
    ActionState, Agent, Budget, CallKey, Message, Model, Run, Stop, Toolbox, Verdict, keep_within,
};
use agent_tools::{http::Http, tool};
use serde_json::{Value, json};
use testkit::{
    Reply, Server, any_json, chat,
    proptest::{collection::vec, prelude::*, sample::select},
};
use tokio::{runtime::Runtime, sync::Notify};

use crate::reload;

const WORDS: &[&str] = &[
    "",
    "a",
    "call_1",
    "call_2",
    "act",
    "no such",
    "how",
    "{}",
    "{\"how\": ",
    "null",
    "name",
    "text",
];

fn any_reply() -> impl Strategy<Value = Reply> {
    let any = || any_json(WORDS);
    let call = (any(), any(), any())
        .prop_map(|(id, name, arguments)| json!({"id": id, "function": {"name": name, "arguments": arguments}}));
    let finish = select(&["stop", "length", "tool_calls", "MALFORMED_FUNCTION_CALL"][..]);
    let completion = (any(), vec(prop_oneof![4 => call, 1 => any()], 0..4), finish, any()).prop_map(|(content, calls, finish, count)| {
        let choice = json!({"message": {"content": content, "tool_calls": calls}, "finish_reason": finish});
        Reply::json(&json!({"choices": [choice], "usage": {"completion_tokens": count}}))
    });
    prop_oneof![
        8 => completion,
        6 => vec(select(&["act", "other"][..]), 1..3).prop_map(|names| {
            chat::calls(&Vec::from_iter(names.into_iter().map(|name| (name, json!({})))))
        }),
        1 => any().prop_map(|text| Reply::status(400, json!({"error": {"code": "tool_use_failed", "failed_generation": text}}))),
        1 => any().prop_map(|choices| Reply::json(&json!({"choices": choices}))),
    ]
}

/// What the strictest of the providers demand of a conversation.
fn assert_valid(messages: &[Value]) {
    let (mut unanswered, mut ids) = (Vec::new(), HashSet::new());
    for message in messages {
        let calls = message["tool_calls"].as_array().cloned().unwrap_or_default();
        assert!(
            message["content"].as_str().is_some_and(|text| !text.is_empty()) || !calls.is_empty(),
            "{message}"
        );
        if message["role"] == "tool" {
            assert_eq!(Some(&message["tool_call_id"]), unanswered.pop().as_ref());
            continue;
        }
        assert!(unanswered.is_empty());
        for call in calls.iter().rev() {
            let [id, name, arguments] =
                [&call["id"], &call["function"]["name"], &call["function"]["arguments"]]
                    .map(|text| text.as_str().unwrap());
            assert!(!id.is_empty() && ids.insert(id.to_owned()), "{call}");
            assert!(
                (1..=64).contains(&name.len())
                    && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)),
                "{call}"
            );
            assert!(arguments.parse::<Value>().unwrap().is_object());
            unanswered.push(call["id"].clone());
        }
    }
    assert!(unanswered.is_empty());
}

/// Act.
#[tool(action)]
async fn act(#[state] acts: &Arc<Mutex<Vec<CallKey>>>, #[context] key: &CallKey) -> String {
    acts.lock().unwrap().push(key.clone());
    tokio::time::sleep(Duration::from_millis(1)).await;
    "done ".repeat(40)
}

#[derive(Debug, Clone, Copy)]
enum Move {
    Say,
    Retry,
    Resume,
    Approve,
    Refuse,
}

fn with_view(agent: Agent, (kind, size): (u8, u64)) -> Agent {
    match kind {
        0 => agent,
        1 => agent.with_view(keep_within(size)),
        // A careless view, which drops every few messages.
        _ => agent.with_view(move |run| {
            let is_kept = |&(message, number): &(&Message, u64)| {
                matches!(message, Message::User(_)) || number % (size % 5 + 2) != 1
            };
            run.messages.iter().zip(0..).filter(is_kept).map(|(it, _)| it.clone()).collect()
        }),
    }
}

async fn make(agent: &Agent, run: &mut Run, next: Move) {
    let verdict = match next {
        Move::Say => return drop(agent.say(run, "Go.").await),
        Move::Retry => {
            let failed = run.actions().into_iter().filter(|it| it.state == ActionState::Failed);
            failed.for_each(|action| run.retry(&action.id).unwrap());
            return drop(agent.resume(run).await);
        }
        Move::Resume => return drop(agent.resume(run).await),
        Move::Approve => Verdict::Approve,
        Move::Refuse => Verdict::Refuse("no".into()),
    };
    for call in run.waiting() {
        run.decide(&call.id, verdict.clone()).unwrap();
    }
    _ = agent.resume(run).await;
}

proptest! {
    #![proptest_config(testkit::seeded(100))]

    #[test]
    fn every_request_has_a_valid_history_and_no_action_runs_twice(
        replies in vec(any_reply(), 1..6),
        view in (0..3_u8, 0..300_u64),
        moves in vec((select(&[Move::Say, Move::Retry, Move::Resume, Move::Approve, Move::Approve, Move::Refuse][..]), 1..12), 0..6),
    ) {
        static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
        static HTTP: LazyLock<Http> = LazyLock::new(Http::live);
        let (server, acts) = (Server::start(replies), Arc::default());
        let tools = Toolbox::from([act(Arc::clone(&acts))]).with_deferred_approval();
        let agent = Agent::new(Model::at(&HTTP, server.url(), "m"), "Help.", tools);
        let agent = with_view(agent, view).with_budget(Budget { steps: 4, tool_calls: 4, ..Budget::default() });

        let mut run = agent.start();
        for (next, events) in [(Move::Say, 100)].into_iter().chain(moves) {
            // The move is cancelled at its first wait after this many events.
            let (left, cancel) = (Mutex::new(events), Arc::new(Notify::new()));
            let trigger = Arc::clone(&cancel);
            let agent = agent.clone().with_observer(move |_| {
                let mut left = left.lock().unwrap();
                *left -= 1;
                if *left == 0 {
                    trigger.notify_one();
                }
            });
            RUNTIME.block_on(async {
                tokio::select! {
                    biased;
                    () = cancel.notified() => {}
                    () = make(&agent, &mut run, next) => {}
                }
            });
            let kept = run.messages.clone();
            run = reload(&run);
            prop_assert_eq!(&run.messages, &kept);
            prop_assert!(run.stop != Stop::AwaitingApproval || !run.waiting().is_empty());
            prop_assert!(run.answer() != Some("") && run.this_turn().steps <= 4 && run.this_turn().tool_calls <= 4);
            assert_valid(&Vec::from_iter(kept.iter().map(Message::to_json)));
        }
        // A request that was cancelled while it was being sent arrives with no body.
        for request in server.requests().into_iter().filter(|request| !request.body.is_null()) {
            assert_valid(request.body["messages"].as_array().unwrap());
            prop_assert!(view.0 == 2 || request.body["messages"].as_array().unwrap().last().unwrap()["role"] != "assistant");
        }
        let acts = acts.lock().unwrap();
        prop_assert_eq!(HashSet::<&CallKey>::from_iter(acts.iter()).len(), acts.len());
    }
}
