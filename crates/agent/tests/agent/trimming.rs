//! A long conversation goes on: old turns are trimmed or summarised, and the latest is sent whole.

use agent_loop::{Agent, Event, Message, Model, Reply, Stop, Summarise, keep_within};
use agent_tools::{Tool, http::Http};
use serde_json::json;
use testkit::{Server, chat, expect_contains};

use crate::{Log, calling, reload};

fn bytes(messages: &[Message]) -> usize {
    messages.iter().map(|message| message.to_json().to_string().len()).sum()
}

/// An agent that reads this many words, and answers with them.
fn reading(words: usize, change: impl FnOnce(Model) -> Model) -> Agent {
    let read =
        Tool::from_schema(
            "read",
            "",
            json!({}),
            move |_, _| async move { Ok("word ".repeat(words)) },
        );
    Agent::new(change(calling(Reply::call("read", "{}"))), "Help.", [read])
}

#[tokio::test]
async fn an_agent_holds_200_turns_and_most_requests_start_as_the_last_did() {
    let starts = Log::default();
    let log = starts.clone();
    let agent =
        reading(100, |model| model.with_context_tokens(8_000)).with_observer(move |event| {
            if let Event::Asking { messages: [_, first, ..], .. } = event {
                log.add(first.to_json());
            }
        });
    let mut run = agent.start();
    for turn in 0..200 {
        agent.say(&mut run, &format!("Read part {turn}.")).await.unwrap();
        assert!(run.answer().is_some(), "turn {turn}: {}", run.stop);
    }
    assert_eq!(run.messages.len(), 801, "all is kept");
    let mut starts = starts.lines();
    starts.dedup();
    assert!((4..=50).contains(&starts.len()), "the start moved {} times", starts.len());
}

#[tokio::test]
async fn a_long_history_does_not_starve_a_turn_of_eight_steps() {
    let model = Model::from_fn(|request| {
        let results =
            request.messages.iter().rev().take_while(|it| !matches!(it, Message::User(_)));
        Ok(if results.count() < 14 {
            Reply::call("none", "")
        } else {
            Reply::text("word ".repeat(400))
        })
    });
    let agent = Agent::new(model, "Help.", []);
    let mut run = agent.start();
    for _ in 0..15 {
        agent.say(&mut run, "Go.").await.unwrap();
        assert_eq!((run.stop.code(), run.this_turn().steps), ("answered", 8));
    }
}

#[tokio::test]
async fn a_view_drops_old_turns_and_never_this_turns_results() {
    let agent = reading(1_000, |model| model).with_view(keep_within(300));
    let agent = agent.with_observer(|event| {
        if let Event::Asking { step, messages, .. } = event {
            assert_eq!(messages.len(), step * 2);
        }
    });
    let mut run = agent.start();
    for _ in 0..2 {
        agent.say(&mut run, &"long ".repeat(3_400)).await.unwrap();
        assert_eq!(run.answer().unwrap().len(), 4_999);
    }
}

#[tokio::test]
async fn figures_take_more_of_the_window_than_words_of_the_same_length() {
    let model = Model::from_fn(|_| Ok(Reply::text("Read."))).with_context_tokens(1_000);
    let agent = Agent::new(model, "Help.", []);
    assert_eq!(agent.run(&"word ".repeat(300)).await.unwrap().answer(), Some("Read."));
    assert_eq!(agent.run(&"1984 ".repeat(300)).await.unwrap().stop, Stop::ContextFull);
}

#[tokio::test]
async fn nothing_larger_than_the_context_window_is_sent_and_a_cut_is_told() {
    let cuts = Log::default();
    let log = cuts.clone();
    let agent = reading(2_000, |model| model.with_context_tokens(1_000));
    let agent = agent.with_observer(move |event| match event {
        Event::Asking { messages, .. } => assert!(bytes(messages) < 3_000),
        Event::Trimmed { results_shortened, .. } => log.add(results_shortened),
        _ => {}
    });
    let mut run = agent.run("Read.").await.unwrap();
    expect_contains("what the model read", "word word", run.answer().unwrap());
    assert!(run.answer().unwrap().ends_with("[cut]") && cuts.lines().len() == 1);

    agent.say(&mut run, &"long ".repeat(1_000)).await.unwrap();
    assert_eq!((&run.stop, run.this_turn().steps), (&Stop::ContextFull, 0));
    agent.say(&mut run, "Read.").await.unwrap();
    assert_eq!(run.stop.code(), "answered");
}

#[tokio::test]
async fn a_server_that_refuses_a_long_request_is_sent_fewer_old_turns() {
    let server = Server::answering(|request| match request.body.to_string().len() {
        ..3_000 => chat::answer("Yes."),
        _ => testkit::Reply::status(413, "too large"),
    });
    let agent = Agent::new(Model::at(&Http::live(), server.url(), "m"), "Help.", []);
    let mut run = agent.start();
    for _ in 0..20 {
        agent.say(&mut run, &"word ".repeat(100)).await.unwrap();
    }
    assert_eq!((run.spent.steps, server.requests().len()), (20, 21));
    assert!(agent.say(&mut run, &"word ".repeat(1_000)).await.is_err());
}

#[tokio::test]
async fn a_summary_carries_every_old_turn_through_restarts_and_is_paid_for() {
    // It answers with the numbers that it was sent, and so does it summarise.
    let model = Model::from_fn(|request| {
        let sent = format!("{:?}", request.messages);
        let known = (0..40).map(|number| format!("#{number}.")).filter(|fact| sent.contains(fact));
        let is_summary = sent.contains("Notes so far");
        Ok(Reply::text(if is_summary { known.collect() } else { known.count().to_string() }))
    });
    let summaries = Log::default();
    let log = summaries.clone();
    let agent =
        Agent::new(model.with_context_tokens(1_500), "Help.", []).with_hook(Summarise::default());
    let agent = agent.with_observer(move |event| match event {
        Event::HookAsked { usage, .. } | Event::Replied { usage, .. } => {
            log.add(usage.total_tokens)
        }
        _ => {}
    });
    let mut run = agent.start();
    for turn in 0..40 {
        agent.say(&mut run, &format!("#{turn}. {}", "word ".repeat(50))).await.unwrap();
        assert_eq!(run.answer().unwrap(), (turn + 1).to_string());
        run = reload(&run);
    }
    let costs = Vec::from_iter(summaries.lines().iter().map(|it| it.parse::<u64>().unwrap()));
    assert!((43..55).contains(&costs.len()), "{} requests", costs.len());
    assert_eq!((run.spent.usage.total_tokens, run.messages.len()), (costs.iter().sum(), 81));
}

#[tokio::test]
async fn the_answer_after_a_long_result_reaches_the_summary() {
    /// Read the log.
    #[agent_tools::tool]
    fn read_log() -> String {
        "line ".repeat(2_000)
    }
    let model = Model::from_fn(|request| {
        Ok(match request.messages.last() {
            Some(Message::Tool(..)) => Reply::text("The disk is full."),
            Some(Message::User(text)) if text == "Why?" => Reply::call("read_log", "{}"),
            _ => {
                Reply::text(format!("{:?}", request.messages).contains("disk is full").to_string())
            }
        })
    });
    let agent = Agent::new(model, "Help.", [read_log()]).with_hook(Summarise::within(400));
    let mut run = agent.run("Why?").await.unwrap();
    agent.say(&mut run, "And now?").await.unwrap();
    assert_eq!(run.kept::<serde_json::Value>("summary").unwrap()["text"], "true");
}

#[tokio::test]
async fn what_fits_is_sent_and_results_are_shortened_before_a_turn_is_left_out() {
    for (window, told) in [(1_000_000, None), (8_000, Some("0 2"))] {
        let read = Tool::from_schema("read", "", json!({}), async |_, _| Ok("word ".repeat(2_300)));
        let replies = [Reply::call("read", "").and_call("read", ""), Reply::text("Read.")];
        let model = crate::script(replies).with_context_tokens(window);
        let (trims, sizes) = (Log::default(), Log::default());
        let (trimmed, sent) = (trims.clone(), sizes.clone());
        let agent = Agent::new(model, "Help.", [read]).with_observer(move |event| match event {
            Event::Trimmed { turns_left_out, results_shortened } => {
                trimmed.add(format!("{turns_left_out} {results_shortened}"))
            }
            Event::Asking { messages, .. } => sent.add(messages.len()),
            _ => {}
        });
        let mut run = agent.run("Read both.").await.unwrap();
        agent.say(&mut run, "And what does that mean?").await.unwrap();
        assert_eq!(
            (run.answer(), sizes.lines()),
            (Some("Read."), ["2", "5", "7"].map(String::from).into())
        );
        assert_eq!(trims.lines().first().map(String::as_str), told);
    }
}

#[tokio::test]
async fn a_long_task_keeps_its_question_and_its_latest_result() {
    let write = Tool::from_schema("write", "", json!({}), async |_, _| Ok("word ".repeat(1_000)));
    let model = Model::from_fn(|request| {
        assert_eq!(request.messages[1].text(), Some("The task."));
        assert!(
            request.messages.len() == 2
                || request.messages.last().unwrap().text().unwrap().len() == 5_000
        );
        Ok(Reply::call("write", json!({"content": "code ".repeat(1_000)})))
    });
    let run =
        Agent::new(model.with_context_tokens(8_000), "", [write]).run("The task.").await.unwrap();
    assert_eq!(run.stop.code(), "max_steps");
}

#[tokio::test]
async fn all_of_a_long_message_is_summarised_in_pieces_that_the_service_takes() {
    for (finish, summary) in [("stop", Some("true")), ("length", None), ("content_filter", None)] {
        let server = Server::answering(move |request| match request.body.to_string() {
            sent if !sent.contains("Notes so far") => chat::answer("Yes."),
            sent if sent.len() > 1_500 => testkit::Reply::status(413, "too large"),
            sent => chat::completion(json!({"content": sent.contains("Ann").to_string()}), finish),
        });
        let model = Model::at(&Http::live(), server.url(), "m");
        let agent = Agent::new(model, "Help.", []).with_hook(Summarise::within(400));
        let mut run = agent.run(&format!("{} I am Ann.", "word ".repeat(1_000))).await.unwrap();
        agent.say(&mut run, "Who am I?").await.unwrap();
        let kept = run.kept::<serde_json::Value>("summary");
        assert_eq!(
            (run.answer(), kept.as_ref().and_then(|it| it["text"].as_str())),
            (Some("Yes."), summary)
        );
    }
}
