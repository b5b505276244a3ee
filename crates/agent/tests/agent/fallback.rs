//! Models that are made of models: a spare, retries and wrappers.

use std::time::Duration;

use agent_loop::{Agent, Api, Backend, Model, ModelError, Provider, Request, Wrapper, async_trait};
use agent_tools::http::{Event, Http, Key};
use serde_json::json;
use testkit::{Reply, Server, chat, expect_contains};

use crate::{APIS, Log, expect_error, model_at, refusal, script, watched};

fn spare() -> Model {
    script([agent_loop::Reply::text("From the spare.")])
}

async fn answer(model: Model) -> Result<String, agent_loop::Error> {
    Ok(Agent::new(model, "", []).run("Go.").await?.answer().unwrap().into())
}

#[tokio::test]
async fn a_passing_fault_or_a_spent_allowance_goes_to_the_spare_with_no_wait() {
    let http = Http::live().with_observer(|event| assert!(!matches!(event, Event::Retry { .. })));
    for api in APIS {
        for fault in [
            refusal(503, "Down"),
            refusal(529, "Overloaded"),
            refusal(429, "Slow down").header("retry-after", "30"),
            refusal(429, "Limit of tokens per day"),
            refusal(400, "Your credit balance is too low"),
            Reply::HangUp,
        ] {
            let server = Server::start([fault]);
            let model = Model::at(&http, server.url(), "m").with_api(api).or(spare());
            let (agent, events) = watched(Agent::new(model, "", []));
            assert_eq!(agent.run("Go.").await.unwrap().answer(), Some("From the spare."));
            assert_eq!(server.requests().len(), 1);
            expect_contains("the events", "answered in place of m (", &events.lines()[0]);
        }
    }
}

#[tokio::test]
async fn a_mistake_or_a_half_shown_reply_is_not_hidden_by_the_spare() {
    let half = Reply::Stream(vec![chat::delta(json!({"content": "Half"}))], Duration::ZERO);
    for (reply, error) in [(refusal(401, "Bad key"), "Bad key"), (half, "broke off")] {
        let first = model_at(&Server::start([reply]), Api::Chat).with_streaming();
        expect_error(answer(first.or(spare())).await, error);
    }
}

#[tokio::test]
async fn when_all_fail_the_error_names_each_and_only_set_retries_are_made() {
    let servers = ["One", "Two", "Three"].map(|name| Server::start([refusal(503, name)]));
    let [one, two, three] = servers.each_ref().map(|server| model_at(server, Api::Chat));
    let error = answer(one.with_retries(1).or(two).or(three.with_retries(0))).await.unwrap_err();
    for name in ["One", "Two", "Three"] {
        expect_contains("the error", name, &error.to_string());
    }
    assert_eq!(servers.map(|server| server.requests().len()), [2, 1, 1]);
}

#[tokio::test]
async fn each_of_a_pair_keeps_its_settings_unless_the_pair_has_its_own() {
    let servers = [Server::start([refusal(503, "Down")]), Server::start([chat::answer("Hi.")])];
    let first = model_at(&servers[0], Api::Chat).with_seed(1).with_temperature(1.0);
    let pair = first.or(model_at(&servers[1], Api::Chat).with_reply_tokens(2_000));
    answer(pair.clone()).await.unwrap();
    answer(pair.with_temperature(0.5).with_reply_tokens(3_000)).await.unwrap();
    let sent = servers.iter().flat_map(Server::requests).map(|request| {
        json!(["seed", "temperature", "max_tokens"].map(|field| &request.body[field]))
    });
    assert_eq!(
        json!(Vec::from_iter(sent)),
        json!([[1, 1.0, 16_384], [1, 0.5, 3000], [null, null, 2000], [null, 0.5, 3000]])
    );
}

struct Noting(Log);

#[async_trait]
impl Wrapper for Noting {
    async fn reply(
        &self,
        request: Request<'_>,
        model: &dyn Backend,
    ) -> Result<agent_loop::Reply, ModelError> {
        self.0.add(request.max_tokens);
        model.reply(request).await
    }
}

#[tokio::test]
async fn a_wrapper_sees_each_request_and_the_model_is_otherwise_the_same() {
    let (log, server) = (Log::default(), Server::start([chat::answer("Hi.")]));
    let model = model_at(&server, Api::Chat).with_reply_tokens(99).wrap(Noting(log.clone()));
    assert_eq!(answer(model.with_name("other")).await.unwrap(), "Hi.");
    assert_eq!(
        (log.lines(), &server.requests()[0].body["model"]),
        (vec!["99".into()], &json!("other"))
    );
}

#[test]
fn the_context_window_is_the_smallest_that_is_known() {
    let model = |provider| Model::new(&Http::offline(), provider);
    let claude = model(Provider::Anthropic).wrap(Noting(Log::default()));
    assert_eq!(claude.context_tokens(), Some(1_000_000));
    assert_eq!(model(Provider::Gemini).or(claude).or(spare()).context_tokens(), Some(1_000_000));
    assert_eq!(model(Provider::OpenAi).with_name("gpt-4o").context_tokens(), Some(128_000));
    assert_eq!(spare().context_tokens(), None);
}

#[tokio::test]
async fn a_setting_that_a_model_has_no_use_for_fails() {
    for (model, method) in [
        (spare().with_name("m"), "`with_name`"),
        (spare().wrap(Noting(Log::default())).with_key(Key::new("KEY", "k")), "`with_key`"),
        (spare().or(spare()).with_base_url("nowhere"), "`with_base_url`"),
        (spare().or(spare().with_api(Api::Chat)), "`with_api`"),
    ] {
        expect_error(answer(model).await, method);
    }
}
