//! Limits that come from the service. The replies are scripted, and the free tiers are stand-ins.

use std::sync::Arc;

use agent_loop::{Agent, Api, Finish, Message, Model, Provider, ToolChoice};
use agent_tools::{
    http::{Event, Http, Key, RefusalKind, Tape},
    tool,
};
use serde_json::json;
use testkit::{FreeTier, Reply, Server, Service, chat};
use tokio::sync::Notify;

use crate::{expect_error, look, model_at, refusal, watched};

fn model_on(tier: &FreeTier) -> Model {
    model_through(&Http::live(), tier)
}

fn model_through(http: &Http, tier: &FreeTier) -> Model {
    let provider: Provider = tier.flags()[1].parse().unwrap();
    Model::new(http, provider).with_base_url(tier.url()).with_key(Key::new("KEY", "k"))
}

fn words(tokens: usize) -> String {
    "and ".repeat(tokens).trim().into()
}

async fn ask(model: &Model, text: &str) -> Result<agent_loop::Reply, agent_loop::ModelError> {
    model.ask(&[Message::User(text.into())]).await
}

#[tokio::test]
async fn a_long_reply_is_whole_on_each_free_tier_and_all_that_it_took_is_counted() {
    for service in Service::ALL {
        for is_streamed in [false, true] {
            let tier = FreeTier::start(service, [chat::answer(&words(3_000))]);
            let model =
                if is_streamed { model_on(&tier).with_streaming() } else { model_on(&tier) };
            let (agent, shown) = watched(Agent::new(model, "", []));
            let run = agent.run("Go.").await.unwrap();
            assert_eq!(run.answer(), Some(&*words(3_000)), "{service:?}");
            assert_eq!(shown.text(), if is_streamed { words(3_000) } else { String::new() });
            let (usage, tally) = (run.spent.usage, tier.tally());
            assert_eq!((usage.requests, usage.total_tokens), (tally.requests, tally.tokens));
        }
    }
}

#[tokio::test]
async fn groqs_limit_is_learnt_once_and_short_replies_do_not_use_up_the_minute() {
    let tier = FreeTier::start(Service::Groq, [chat::answer("Yes.")]);
    let model = model_on(&tier).with_context_tokens(100_000);
    for _ in 0..6 {
        ask(&model.clone(), "Is it?").await.unwrap();
    }
    let tally = tier.tally();
    assert_eq!(
        (model.context_tokens(), tally.refusals, tally.waited.as_secs()),
        (Some(8_000), 1, 0)
    );
}

#[tokio::test]
async fn a_larger_plan_is_not_held_to_the_free_ones_limit() {
    let server = Server::start([chat::answer("Yes.").header("x-ratelimit-limit-tokens", "70000")]);
    let model = Model::new(&Http::live(), Provider::Groq).with_base_url(server.url());
    let model = model.with_key(Key::new("KEY", "k"));
    for _ in 0..2 {
        ask(&model, "Is it?").await.unwrap();
    }
    assert_eq!(model.context_tokens(), Some(70_000));
    assert!(server.requests().iter().all(|it| it.body["max_completion_tokens"] == 16_384));
}

/// Read.
#[tool]
fn read() -> String {
    words(2_900)
}

#[tokio::test]
async fn a_turn_that_reads_more_than_a_service_takes_goes_on_and_can_be_replayed() {
    for service in Service::ALL {
        let calls = vec![chat::call("read", json!({})); 5];
        let tier = FreeTier::start(service, calls.into_iter().chain([chat::answer("Done.")]));
        let run = async |http: &Http| {
            Agent::new(model_through(http, &tier), "", [read()]).run("Go.").await.unwrap()
        };
        let folder = testkit::tempfile::tempdir().unwrap();
        let path = folder.path().join("run.json");
        let live = run(&Http::record(&path).unwrap()).await;
        assert_eq!((live.answer(), tier.tally().truncated), (Some("Done."), 0), "{service:?}");

        let replay = Http::replay(Tape::parse(&std::fs::read_to_string(path).unwrap()).unwrap());
        assert_eq!(run(&replay).await.messages, live.messages);
        replay.finish().unwrap();
    }
}

#[tokio::test]
async fn many_runs_on_one_model_all_get_through_a_rate_limit() {
    for service in [Service::Groq, Service::Gemini] {
        let tier = FreeTier::start(service, [chat::answer("Yes.")]);
        let (model, question) = (model_on(&tier), words(1_000));
        futures::future::try_join_all((0..40).map(|_| ask(&model, &question))).await.unwrap();
        assert!(tier.tally().waited.as_secs() >= 120, "{:?}", tier.tally());
    }
}

#[tokio::test]
async fn a_spent_day_is_an_error_and_gemini_flashs_is_short() {
    let tier = FreeTier::start(Service::Gemini, [chat::answer("Yes.")]);
    let flash = model_on(&tier).with_name("gemini-flash-latest");
    for _ in 0..20 {
        ask(&flash, "Is it?").await.unwrap();
    }
    expect_error(ask(&flash, "Is it?").await, "allowance is spent");
    ask(&model_on(&tier), "Is it?").await.unwrap();
}

#[tokio::test]
async fn a_prompt_that_can_never_fit_is_too_big_at_once_and_the_model_knows_what_does() {
    for (service, fits) in [
        (Service::Groq, 8_000),
        (Service::Gemini, 250_000),
        (Service::Ollama(4_096), 4_096),
        (Service::Ollama(32_768), 32_768),
    ] {
        let tier = FreeTier::start(service, [chat::answer("Yes.")]);
        let model = model_on(&tier);
        let error = ask(&model, &words(fits + 100)).await.unwrap_err();
        assert_eq!(error.refusal_kind(), Some(RefusalKind::TooBig));
        assert_eq!(model.context_tokens(), Some(fits as u64));
        ask(&model, &words(fits * 3 / 4)).await.unwrap();
        assert!(tier.tally().refusals <= 1 && tier.tally().truncated == 0);
    }
}

#[tokio::test]
async fn an_ollama_that_does_not_say_is_taken_to_have_its_smallest_window() {
    let server = Server::start([Reply::status(404, "404 page not found"), chat::answer("Yes.")]);
    let model = Model::new(&Http::live(), Provider::Ollama).with_base_url(server.url());
    expect_error(ask(&model, &words(5_000)).await, "4096 tokens");
    ask(&model.with_context_tokens(8_192), &words(5_000)).await.unwrap();
}

#[tokio::test]
async fn a_limit_is_read_from_each_services_words_or_else_found_by_trying() {
    for (status, said, window) in [
        (400, "This model's maximum context length is 4096 tokens. However, you", Some(4_096)),
        (
            400,
            "max_tokens=16384 cannot be greater than max_model_len=max_total_tokens=4096",
            Some(4_096),
        ),
        (400, "input length and `max_tokens` exceed context limit: 9 + 16384 > 4096", Some(4_096)),
        (
            429,
            "Request too large for m on tokens per min (TPM): Limit 4096, Requested 16400.",
            Some(4_096),
        ),
        (
            400,
            "max_tokens: 16384 > 4096, which is the maximum allowed number of output tokens",
            None,
        ),
        (
            400,
            "max_tokens is too large: 16384. This model supports at most 4096 completion tokens",
            None,
        ),
        (400, "`max_completion_tokens` must be less than or equal to `4096`", None),
        (400, "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]", None),
        (
            402,
            "This request requires more credits, or fewer max_tokens. You can only afford 4096.",
            None,
        ),
        (422, "`inputs` tokens + `max_new_tokens` must be smaller", None),
    ] {
        let server = Server::answering(move |request| match request.body["max_tokens"].as_u64() {
            Some(1_024..=4_096) => chat::answer("Yes."),
            _ => refusal(status, said),
        });
        let model = model_at(&server, Api::Chat);
        for _ in 0..2 {
            ask(&model, "Is it?").await.expect(said);
        }
        assert_eq!((model.context_tokens(), server.requests().len()), (window, 3), "{said}");
    }
}

#[tokio::test]
async fn a_cut_call_looks_the_same_whatever_the_server_makes_of_it() {
    let half = r#"{"text": "Dear"#;
    let groq = |attempt: &str| {
        Reply::status(
            400,
            json!({"error": {"code": "tool_use_failed", "failed_generation": attempt}}),
        )
    };
    let message = json!({"tool_calls": [{"function": {"name": "write", "arguments": half}}]});
    let item = json!({"type": "function_call", "name": "write", "arguments": half});
    let block = json!({"type": "tool_use", "name": "write", "input": {"text": "Dear"}});
    for reply in [
        chat::completion(message.clone(), "length"),
        Reply::json(
            &json!({"choices": [{"message": message}], "usage": {"completion_tokens": 50}}),
        ),
        Reply::json(&json!({"status": "incomplete", "output": [item]})),
        Reply::json(&json!({"stop_reason": "max_tokens", "content": [block]})),
        groq(&format!(r#"{{"name": "write", "arguments": {half}}}"#)),
        groq(&format!("<function=write>{half}")),
    ] {
        let model = model_at(&Server::start([reply]), Api::Chat).with_reply_tokens(50);
        let reply = ask(&model, "Write.").await.unwrap();
        let [call] = &reply.calls[..] else { panic!("{reply:?}") };
        assert_eq!((&reply.finish, &*call.name), (&Finish::CutOff, "write"));
        assert!(
            call.arguments.contains("Dear") && call.arguments.parse::<serde_json::Value>().is_err()
        );
    }
    let unclosed = groq(r#"{"name": "write", "arguments": {"text": "Dear"}"#);
    let reply = ask(&model_at(&Server::start([unclosed]), Api::Chat), "Write.").await.unwrap();
    assert!(matches!(reply.finish, Finish::BadCall(_)));
}

#[tokio::test]
async fn a_call_that_outgrows_groqs_room_is_reported_as_cut_at_its_own_length() {
    let call = chat::call("look", json!({"text": words(9_000)}));
    let tier = FreeTier::start(Service::Groq, [call, chat::answer("Oh.")]);
    let run = Agent::new(model_on(&tier), "", [look()]).run("Go.").await.unwrap();
    let told = run.tool_calls[0].text();
    let tokens: u64 = told.split(' ').find_map(|word| word.parse().ok()).expect(&told);
    assert!(told.contains("cut off") && (7_500..8_000).contains(&tokens), "{told}");
}

#[tokio::test]
async fn groq_is_asked_again_without_a_tool_choice_that_its_model_ignored() {
    let tier = FreeTier::start(Service::Groq, [chat::answer("Hello.")]);
    let agent = Agent::new(model_on(&tier), "", [look()]).with_tool_choice(ToolChoice::Required);
    let (agent, events) = watched(agent);
    let run = agent.run("Hi.").await.unwrap();
    assert_eq!((run.answer(), run.spent.steps), (Some("Hello."), 1));
    testkit::expect_contains("the events", "refused the tool choice", &events.lines()[0]);
}

#[tokio::test]
async fn geminis_thinking_is_what_its_total_has_over() {
    let usage = json!({"prompt_tokens": 35, "completion_tokens": 12, "total_tokens": 109});
    let server = Server::start([Reply::json(&json!({"choices": [], "usage": usage}))]);
    let reply = ask(&model_at(&server, Api::Chat), "Hi.").await.unwrap();
    assert_eq!(reply.usage.unwrap().reasoning_tokens, 62);
}

#[tokio::test]
async fn a_cancelled_request_is_billed_only_if_it_may_have_been_served() {
    let limited = || refusal(429, "Slow down").header("retry-after", "80");
    let down = || model_at(&Server::start([refusal(503, "Down")]), Api::Chat);
    for (reply, requests) in [(limited(), 0), (Reply::Silence, 1)] {
        for is_a_spare in [false, true] {
            // The turn is cancelled once it has been told to wait, or the server has gone silent.
            let is_waiting = Arc::new(Notify::new());
            let (retry, silence, reply) = (is_waiting.clone(), is_waiting.clone(), reply.clone());
            let server = Server::answering(move |_| {
                matches!(reply, Reply::Silence).then(|| silence.notify_one());
                reply.clone()
            });
            let http = Http::live().with_observer(move |event| {
                matches!(event, Event::Retry { .. }).then(|| retry.notify_one());
            });
            let model = Model::at(&http, server.url(), "m");
            let agent = Agent::new(if is_a_spare { down().or(model) } else { model }, "", []);
            let mut run = agent.start();
            tokio::select! {
                () = is_waiting.notified() => {}
                outcome = agent.say(&mut run, "Hello.") => panic!("it ended: {outcome:?}"),
            }
            let usage = run.spent.usage;
            assert_eq!((usage.requests, usage.total_tokens > 0), (requests, requests > 0));
        }
    }
}
