//! What an agent asks of any back end.

use agent_loop::{Agent, Message, Model, Stop, ToolChoice};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{QUESTION, granite, model, notes, streamed};

#[tokio::test]
#[ignore = "needs the local model"]
async fn it_calls_a_tool_and_answers_from_the_result() {
    let local = granite().await;
    let run = Agent::new(model(&local), "Be brief.", [notes()]).run(QUESTION).await.unwrap();
    assert_eq!(run.calls_to("search_notes"), 1);
    assert!(run.answer().unwrap().contains("spring"), "{run:?}");
}

#[tokio::test]
#[ignore = "needs the local model"]
async fn a_call_can_be_forced_or_forbidden() {
    let local = granite().await;
    let calls = async |choice, question| {
        let agent = Agent::new(model(&local).with_reply_tokens(24), "Be brief.", [notes()]);
        agent.with_tool_choice(choice).run(question).await.unwrap().calls_to("search_notes")
    };
    assert_eq!(calls(ToolChoice::Auto, "Hello!").await, 0);
    assert!(calls(ToolChoice::Required, "Hello!").await > 0);
    assert!(calls(ToolChoice::Tool("search_notes".into()), "Hello!").await > 0);
    assert_eq!(calls(ToolChoice::None, QUESTION).await, 0);
}

#[tokio::test]
#[ignore = "needs the local model"]
async fn an_answer_can_have_a_type() {
    #[derive(Deserialize, JsonSchema)]
    struct Address {
        city: String,
    }
    let local = granite().await;
    let agent = Agent::new(model(&local), "Name the city.", []).answering::<Address>();
    let run = agent.run("I live in Paris.").await.unwrap();
    let address: Address = serde_json::from_str(run.answer().unwrap()).unwrap();
    assert_eq!(address.city, "Paris");
}

#[tokio::test]
#[ignore = "needs the local model"]
async fn a_stream_is_the_answer_in_whole_characters() {
    let (pieces, run) = streamed(model(&*granite().await), "Repeat this: 自転車 🚲").await;
    assert!(pieces.len() > 1);
    assert_eq!(pieces.concat().trim(), run.answer().unwrap());
    assert!(pieces.concat().contains('🚲') && !pieces.concat().contains('\u{FFFD}'), "{pieces:?}");
}

#[tokio::test]
#[ignore = "needs the local model"]
async fn a_long_reply_is_cut_off_and_every_token_is_counted() {
    let (local, question) = (granite().await, "Tell a long story.");
    let (_, run) = streamed(model(&local).with_reply_tokens(5), question).await;
    assert_eq!(run.stop, Stop::CutOff);
    let asked = [Message::System("Be brief.".into()), Message::User(question.into())];
    let sent = local.prompt(&asked, &[]).unwrap().len() as u64;
    let mut counted = agent_loop::Usage::new(sent, 5);
    counted.requests = 1;
    assert_eq!(run.spent.usage, counted);
}

#[tokio::test]
#[ignore = "needs the local model"]
async fn a_seed_repeats_a_sampled_reply() {
    let local = granite().await;
    let sampled = async |seed| {
        let model = model(&local).with_reply_tokens(12).with_temperature(1.5).with_seed(seed);
        streamed(model, "Invent a name.").await.0
    };
    // The first reply fills the cache, which may change the last digits of the scores.
    let other = sampled(2).await;
    let one = sampled(1).await;
    assert_eq!(sampled(1).await, one);
    assert_ne!(one, other);
}

#[tokio::test]
#[ignore = "needs the local model"]
async fn what_it_cannot_do_is_an_error() {
    let local = granite().await;
    let error = async |model: Model, question: &str| {
        let budget = agent_loop::Budget { tokens: u64::MAX, ..Default::default() };
        Agent::new(model, "", []).with_budget(budget).run(question).await.unwrap_err().to_string()
    };
    let extra = json!({"top_k": 5}).as_object().unwrap().clone();
    assert!(error(model(&local).with_extra(extra), "Hi").await.contains("top_k"));
    assert!(error(model(&local).with_reasoning_effort("high"), "Hi").await.contains("high"));
    assert!(error(model(&local).with_temperature(-1.0), "Hi").await.contains("temperature"));
    for words in [9_000, 1_000_000] {
        let question = "word ".repeat(words);
        let run = Agent::new(model(&local), "", []).run(&question).await.unwrap();
        assert_eq!(run.stop, agent_loop::Stop::ContextFull);
        // If the agent misjudges the size, the model itself refuses.
        let misjudged = model(&local).with_context_tokens(1 << 40);
        assert!(error(misjudged, &question).await.contains("context of 8192"));
    }
}
