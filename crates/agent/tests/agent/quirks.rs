//! What some servers refuse, and how a request is changed for them. The refusals are scripted.

use agent_loop::{Agent, Api, Message, Model, Provider, ToolChoice};
use agent_tools::{
    http::{Http, Key},
    tool,
};
use serde_json::{Value, json};
use testkit::{Reply, Server, chat};

use crate::{APIS, calling, expect_error, look, model_at, refusal, watched};

/// A server that gives `refusal` to any request that `is_wrong`.
fn strict(is_wrong: fn(&Value) -> bool, refusal: Reply) -> Server {
    Server::answering(
        move |it| if is_wrong(&it.body) { refusal.clone() } else { chat::answer("Done.") },
    )
}

fn provider_at(server: &Server, provider: Provider) -> Model {
    Model::new(&Http::live(), provider).with_base_url(server.url()).with_key(Key::new("KEY", "k"))
}

#[tokio::test]
async fn fields_that_mistral_refuses_are_renamed_or_left_out_from_then_on() {
    let server = Server::answering(|request| {
        let mut refused = ["max_completion_tokens", "stream_options", "seed"].into_iter();
        match refused.find(|field| request.body.get(field).is_some()) {
            Some(field) => {
                let detail = json!([{"type": "extra_forbidden", "loc": ["body", field]}]);
                Reply::status(422, json!({"message": {"detail": detail}}))
            }
            None => chat::answer("Done."),
        }
    });
    let model = provider_at(&server, Provider::OpenAi).with_api(Api::Chat);
    let agent = Agent::new(model.with_streaming().with_seed(7), "", []);
    for _ in 0..2 {
        assert_eq!(agent.run("Go.").await.unwrap().answer(), Some("Done."));
    }
    let [.., last] = <[_; 5]>::try_from(server.requests()).unwrap();
    assert_eq!((&last.body["max_tokens"], &last.body["random_seed"]), (&json!(16_384), &json!(7)));
}

#[tokio::test]
async fn a_seed_is_refused_where_there_is_none() {
    let server = Server::start([chat::answer("Unused.")]);
    for provider in [Provider::Gemini, Provider::OpenAi, Provider::Anthropic] {
        let agent = Agent::new(provider_at(&server, provider).with_seed(7), "", []);
        expect_error(agent.run("Go.").await, "cannot be given a seed");
    }
    assert_eq!(server.requests().len(), 0);
}

#[tokio::test]
async fn a_refused_tool_choice_is_left_out_of_that_request_alone_and_the_caller_is_told() {
    for api in APIS {
        let said = r#"tool_choice: type "tool" and "any" are not supported for this model."#;
        let server = Server::model([refusal(400, said), chat::answer("Done.")]);
        let agent = Agent::new(model_at(&server, api), "", [look()]);
        let (agent, events) = watched(agent.with_tool_choice(ToolChoice::Required));
        let run = agent.run("Go.").await.unwrap();
        assert_eq!((run.answer(), run.spent.steps), (Some("Done."), 1));
        agent.clone().run("Go.").await.unwrap();

        let has_choice =
            server.requests().into_iter().map(|it| it.body.get("tool_choice").is_some());
        assert_eq!(Vec::from_iter(has_choice), [true, false, true]);
        assert!(matches!(&events.lines()[..], [line] if line.contains("refused the tool choice")));
    }
}

#[tokio::test]
async fn reasoning_that_its_own_model_refuses_is_left_out_of_that_request() {
    for (api, said) in [
        (Api::Messages, "messages.1.content.0: Invalid `signature` in `thinking` block"),
        (Api::Responses, "The encrypted content could not be verified."),
    ] {
        let server = Server::model([
            chat::call("look", json!({})),
            refusal(400, said),
            chat::answer("Done."),
        ]);
        let (agent, events) = watched(Agent::new(model_at(&server, api), "", [look()]));
        assert_eq!(agent.run("Go.").await.unwrap().answer(), Some("Done."));
        let has_it =
            server.requests().into_iter().map(|it| it.body.to_string().contains("thought-1"));
        assert_eq!(Vec::from_iter(has_it), [false, true, false]);
        assert!(events.lines()[2].contains("earlier reasoning"));
    }
}

#[tokio::test]
async fn claude_is_told_once_to_drop_thinking_that_a_trim_has_made_stale() {
    let said = "Invalid `signature` in `thinking` block. The block is bound to a different \
        conversation. Remove the block, or set `thinking.block_binding.prefix_mismatch_behavior`.";
    let look_again = || chat::call("look", json!({}));
    let server =
        Server::model([look_again(), refusal(400, said), look_again(), chat::answer("Done.")]);
    Agent::new(model_at(&server, Api::Messages), "", [look()]).run("Go.").await.unwrap();
    for request in &server.requests()[2..] {
        assert_eq!(request.headers["anthropic-beta"], "thinking-binding-controls-2026-08-01");
        request.expect("messages", &["thought-1", r#""prefix_mismatch_behavior":"drop_block""#]);
    }
    assert_eq!(server.requests().len(), 4);
}

#[tokio::test]
async fn a_request_is_changed_where_that_loses_nothing() {
    let no_cache = refusal(400, "cache_control: Extra inputs are not permitted");
    let no_include = refusal(400, "Encrypted content is not supported with this model.");
    let tiny = refusal(400, "Invalid 'max_output_tokens': Expected a value >= 16, but got 9.");
    for (api, server) in [
        (Api::Responses, strict(|body| body["max_output_tokens"] == 9, tiny)),
        (Api::Messages, strict(|body| body.to_string().contains("cache_control"), no_cache)),
        (Api::Responses, strict(|body| body.get("include").is_some(), no_include)),
    ] {
        Agent::new(model_at(&server, api).with_reply_tokens(9), "Help.", [])
            .run("Go.")
            .await
            .unwrap();
        assert_eq!(server.requests().len(), 2);
    }
}

#[tokio::test]
async fn deepseek_and_gemini_get_what_they_need_on_replies_that_they_did_not_write() {
    let deepseek = strict(
        |body| body["messages"][2]["reasoning_content"].is_null(),
        refusal(
            400,
            "The `reasoning_content` in the thinking mode must be passed back to the API.",
        ),
    );
    let gemini = || {
        strict(
            |body| body["messages"][2]["tool_calls"][0]["extra_content"]["google"].is_null(),
            refusal(400, "Function call is missing a thought_signature in functionCall parts."),
        )
    };
    let (known, unknown) = (gemini(), gemini());
    for model in [
        model_at(&deepseek, Api::Chat),
        model_at(&unknown, Api::Chat),
        provider_at(&known, Provider::Gemini),
    ] {
        let first = Agent::new(calling(agent_loop::Reply::call("look", "{}")), "", [look()]);
        let mut run = first.run("Go.").await.unwrap();
        Agent::new(model, "", [look()]).say(&mut run, "And?").await.unwrap();
        assert_eq!(run.messages.last(), Some(&Message::Assistant("Done.".into(), vec![])));
    }
    assert_eq!([deepseek, unknown, known].map(|server| server.requests().len()), [2, 2, 1]);
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
enum Size {
    Small,
}

/// Find.
#[tool]
fn find(
    /// What.
    name: String,
    /// How big.
    size: Option<Size>,
) -> String {
    format!("{name} {size:?}")
}

#[tokio::test]
async fn on_groq_an_optional_argument_may_be_null() {
    let call = chat::call("find", json!({"name": "bell", "size": null}));
    let server = Server::start([call, chat::answer("Done.")]);
    let run = Agent::new(provider_at(&server, Provider::Groq), "", [find()]).run("Go.").await;
    assert_eq!(run.unwrap().tool_calls[0].text(), "bell None");
    let sent = &server.requests()[0].body["tools"][0]["function"]["parameters"]["properties"];
    assert_eq!(
        json!([sent["name"]["type"], sent["size"]["type"], sent["size"]["enum"]]),
        json!(["string", ["string", "null"], ["Small", null]])
    );
}
