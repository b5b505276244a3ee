//! langchain-rust's stock chain and executor, on our client and our tools.

use std::{error::Error, sync::Arc};

use agent_loop::{Agent, Model};
use agent_tools::{http::Http, *};
use futures::TryStreamExt;
use langchain_rust::{
    agent::{AgentExecutor, OpenAiToolAgentBuilder},
    chain::{Chain, builder::ConversationalChainBuilder},
    language_models::{llm::LLM, options::CallOptions},
    prompt_args,
    schemas::{Message, ResponseFormat},
};
use serde_json::json;
use testkit::{Reply, Server, chat, expect_contains};

fn model(server: &Server) -> Model {
    Model::at(&Http::live(), server.url(), "m")
}

async fn execute(server: &Server, tools: Vec<Tool>) -> String {
    let tools: Vec<_> = tools.into_iter().map(|tool| Arc::new(tool) as _).collect();
    let agent = OpenAiToolAgentBuilder::new().tools(&tools).build(model(server)).unwrap();
    AgentExecutor::from_agent(agent).invoke(prompt_args! {"input" => "Go."}).await.unwrap()
}

fn notes() -> Tool {
    search_notes(Notes::parse("topic,note\nwax,Wax lasts.").unwrap())
}

#[tokio::test]
async fn a_stock_chain_gets_through_a_groq_shaped_reply() {
    let server = Server::start([Reply::json(&json!({
        "choices": [{"message": {"content": "Hello.", "reasoning": "A greeting."}, "finish_reason": "stop"}],
        "service_tier": "on_demand",
        "usage": {"prompt_tokens": 3, "completion_tokens": 2, "queue_time": 0.1},
    }))]);
    let chain = ConversationalChainBuilder::new().llm(model(&server)).build().unwrap();
    let result = chain.call(prompt_args! {"input" => "Hi."}).await.unwrap();
    assert_eq!((result.generation.as_str(), result.tokens.unwrap().total_tokens), ("Hello.", 5));
}

#[tokio::test]
async fn the_executor_returns_each_gemini_signature_on_its_own_call() {
    let signed = |signature| {
        let function = json!({"name": "search_notes", "arguments": r#"{"topic": "wax"}"#});
        let call = json!({"id": "same", "function": function, "extra_content": {"google": {"thought_signature": signature}}});
        chat::completion(json!({"tool_calls": [call]}), "stop")
    };
    let refused = Reply::status(400, json!({"error": {"code": "tool_use_failed"}}));
    let server = Server::start([refused, signed("one"), signed("two"), chat::answer("It lasts.")]);
    assert_eq!(execute(&server, vec![notes()]).await, "It lasts.");

    let messages = &server.requests()[3].body["messages"];
    for (turn, signature) in [(2, "one"), (4, "two")] {
        let call = &messages[turn]["tool_calls"][0];
        assert_eq!(call["extra_content"]["google"]["thought_signature"], signature);
        assert_eq!(call["id"], messages[turn + 1]["tool_call_id"]);
    }
}

#[tokio::test]
async fn an_empty_reply_is_an_error() {
    let error = model(&Server::start([chat::answer("")])).invoke("Hi.").await.unwrap_err();
    expect_contains("the error", "reply was empty", &error.to_string());
}

struct OnePage;

#[async_trait::async_trait]
impl Documents for OnePage {
    async fn relevant_passages(
        &self,
        _: &str,
        _: usize,
    ) -> Result<Vec<Passage>, Box<dyn Error + Send + Sync>> {
        Ok(vec![Passage { title: "Wax".into(), source: "wax.md".into(), body: "Melt it.".into() }])
    }
    async fn pages_titled(&self, _: &str) -> Result<Vec<Passage>, Box<dyn Error + Send + Sync>> {
        Ok(vec![])
    }
    async fn titles(&self) -> Result<Vec<String>, Box<dyn Error + Send + Sync>> {
        Ok(vec!["Wax".into()])
    }
}

#[tokio::test]
async fn all_five_tools_run_in_the_executor() {
    let tavily = Server::start([Reply::json(&json!({"results": [{"content": "Wax news."}]}))]);
    let calls = chat::calls(&[
        ("web_search", json!({"query": "wax"})),
        ("search_travel", json!({"city": "Goa", "kind": "food"})),
        ("get_information_for_question_answering", json!({"user_query": "wax"})),
        ("get_page_content_for_summarization", json!({"user_query": "wax"})),
        ("search_notes", json!({"topic": "wax"})),
    ]);
    let server = Server::start([calls, chat::answer("Done.")]);
    let tools = vec![
        web_search(Tavily::new(&Http::live(), tavily.url(), None)),
        search_travel(Catalog::parse("city,kind,name,price,unit\nGoa,food,Thali,₹300,").unwrap()),
        get_information_for_question_answering(Arc::new(OnePage)),
        get_page_content_for_summarization(Arc::new(OnePage)),
        notes(),
    ];
    execute(&server, tools).await;

    let missed = "Document not found. The nearest titles are \"Wax\".";
    let results =
        ["Wax news.", "Thali: 300 rupees", "[Wax] wax.md\nMelt it.", missed, "Wax lasts."];
    assert_eq!(server.requests()[1].said_by("tool"), results);
}

#[tokio::test]
async fn the_adapter_streams_piece_by_piece() {
    let server = Server::start([Reply::Stall(chat::delta(json!({"content": "One"})))]);
    let mut pieces = model(&server).stream(&[Message::new_human_message("Hi.")]).await.unwrap();
    assert_eq!(pieces.try_next().await.unwrap().unwrap().content, "One", "before the reply's end");
}

#[tokio::test]
async fn options_that_were_added_reach_our_own_loop() {
    let server = Server::start([chat::answer("Hi.")]);
    let mut model = model(&server);
    model.add_options(CallOptions::new().with_temperature(0.7));
    Agent::new(model, "", []).run("Hi.").await.unwrap();
    assert_eq!(server.requests()[0].body["temperature"], 0.7);
}

#[tokio::test]
async fn langchains_own_client_runs_our_loop() {
    use langchain_rust::llm::openai::{OpenAI, OpenAIConfig};

    let completion = |message| {
        let choices = [json!({"index": 0, "message": message})];
        Reply::json(
            &json!({"id": "c", "object": "o", "created": 0, "model": "m", "choices": choices}),
        )
    };
    let function = json!({"name": "search_notes", "arguments": r#"{"topic": "wax"}"#});
    let call = json!({"id": "a", "type": "function", "function": function});
    let server = Server::start([
        completion(json!({"role": "assistant", "tool_calls": [call]})),
        completion(json!({"role": "assistant", "content": "It lasts."})),
    ]);
    let config = OpenAIConfig::default().with_api_base(server.url()).with_api_key("none");
    let model = Model::from_langchain(OpenAI::new(config)).with_temperature(0.5);

    let run = Agent::new(model.clone(), "Help.", [notes()]).run("Wax?").await.unwrap();
    assert_eq!(run.answer(), Some("It lasts."));
    let request = &server.requests()[1];
    assert_eq!(request.said_by("tool"), ["Wax lasts."]);
    assert_eq!(request.body["messages"][2]["tool_calls"][0], call);
    assert_eq!(request.body["tools"].as_array().unwrap().len(), 1);
    assert_eq!(request.body["temperature"], 0.5);

    let refused = Agent::new(model.with_reasoning_effort("low"), "", []).run("Hi.").await;
    expect_contains("the error", "no reasoning effort", &refused.unwrap_err().to_string());
}

#[tokio::test]
async fn a_langchain_model_streams_into_our_loop() {
    let server = Server::start([chat::streamed_answer(&["It ", "lasts."])]);
    let agent = Agent::new(Model::from_langchain(model(&server)).with_streaming(), "", []);
    let (agent, events) = crate::watched(agent);
    assert_eq!(agent.run("Wax?").await.unwrap().answer(), Some("It lasts."));
    assert_eq!(events.text(), "It lasts.");
    assert_eq!(server.requests()[0].body["stream"], true);
}

#[tokio::test]
async fn the_executor_returns_reasoning_in_each_format() {
    for api in crate::APIS {
        let search = chat::call("search_notes", json!({"topic": "wax"}));
        let server = Server::model([search, chat::answer("It lasts.")]);
        let agent = OpenAiToolAgentBuilder::new().tools(&[Arc::new(notes())]);
        let executor =
            AgentExecutor::from_agent(agent.build(model(&server).with_api(api)).unwrap());
        assert_eq!(executor.invoke(prompt_args! {"input" => "Go."}).await.unwrap(), "It lasts.");
        assert_eq!(server.requests()[1].body.to_string().matches("thought-1").count(), 1);
    }
}

#[tokio::test]
async fn images_and_a_schema_for_the_answer_are_translated_for_each_format() {
    let schema = json!({"type": "object"});
    let (name, description, strict) = ("answer".into(), None, None);
    let format =
        ResponseFormat::JsonSchema { name, description, strict, schema: Some(schema.clone()) };
    let places = [
        "/response_format/json_schema/schema",
        "/text/format/schema",
        "/output_config/format/schema",
    ];
    for (api, place) in crate::APIS.into_iter().zip(places) {
        let server = Server::model([chat::answer("{}")]);
        let mut model = model(&server).with_api(api);
        model.add_options(CallOptions::new().with_response_format(format.clone()));
        let question =
            Message::new_human_message_with_images(vec!["data:image/gif;base64,R0lGODlh"]);
        model.generate(&[question]).await.unwrap();
        let body = &server.requests()[0].body;
        assert_eq!(body.pointer(place), Some(&schema));
        expect_contains("the request", "R0lGODlh", &body.to_string());
    }
}
