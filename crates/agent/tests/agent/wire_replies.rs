//! Real replies, recorded by other projects, through the real clients.
//!
//! `WIRE_DIR` holds a folder for each service, of JSON files with `status`, `headers` and `body`.
//! Beside it are `WIRE_DIR-more`, from other servers, and `WIRE_DIR-stream`. A file with no stated
//! meaning fails the test, and so does a meaning with no file. Voyage's are `agent-library`'s to test.

use agent_loop::{Agent, Budget, Message, Model};
use agent_tools::{
    Notes, Tavily, Topic,
    http::{self, Error, Http},
    search_notes,
};
use testkit::{Reply, Server, chat, expect_contains};

/// What each reply means, in the words of the two functions below.
const MEANINGS: &[(&str, &str)] = &[
    (
        "gemini-openai/final-answer-with-signature",
        "answered, 100 tokens: The current time is Noon.",
    ),
    (
        "gemini-openai/tool-call-empty-id-signature-on-message",
        "calls, 109 tokens: call_1 get_current_time {}",
    ),
    ("gemini/error-400-invalid-key", "refused: Key"),
    ("gemini/error-404-model-not-found", "refused: Model"),
    ("gemini/error-429-retry-info", "waits 49s"),
    ("groq/error-400-tool-use-failed-plain-text", "answered"),
    (
        "groq/error-400-tool-use-failed-schema",
        "told: Error: your tool call was not run: Tool call validation failed",
    ),
    ("groq/error-401-invalid-key", "refused: Key"),
    ("groq/error-404-model-not-found", "refused: Model"),
    ("groq/final-answer-with-ratelimit-headers", "answered, 61 tokens: Here's a joke"),
    ("groq/final-answer-with-reasoning", "answered, 432 tokens: The first call failed"),
    ("groq/length-all-reasoning-empty-content", "cut_off, 1811 tokens"),
    (
        "groq/parallel-tool-calls-arguments-null",
        "calls, 394 tokens: call_REDACTED_1 lookup_harbor_label null; call_REDACTED_2 lookup_orchard_label null",
    ),
    (
        "groq/parallel-tool-calls",
        r#"calls, 844 tokens: rew01jq49 get_weather {"city":"Paris"}; gbpypqxpx final_result"#,
    ),
    (
        "groq/tool-call-with-reasoning",
        "calls, 353 tokens: fc_311ba17b-89f9-48d3-8fd9-7e74a1264855 get_something_by_name",
    ),
    ("llamacpp/error-400-context-overflow", "refused: TooBig"),
    ("llamacpp/error-500-tools-need-jinja", "refused: NoTools"),
    (
        "llamacpp/parallel-tool-calls",
        r#"calls, 350 tokens: call_REDACTED_1 add {"x": 2, "y": 3}; call_REDACTED_2 subtract"#,
    ),
    ("llamacpp/text-and-tool-call-together", "calls, 174 tokens: call_REDACTED_1 ping {}"),
    (
        "llamacpp/tool-call-cut-mid-arguments",
        r#"calls, 185 tokens: call_REDACTED_1 record {"note": "The"#,
    ),
    (
        "llamacpp/tool-call-with-reasoning-content",
        r#"calls, 388 tokens: call_REDACTED_1 subtract {"x": 2, "y": 5} | sends back reasoning_content"#,
    ),
    ("ollama/error-401-cloud-null-code", "refused: Key"),
    ("ollama/final-answer-with-reasoning", "answered, 554 tokens: The current weather in Berlin"),
    ("ollama/parallel-tool-calls", "calls, 555 tokens: call_blwig54z weather"),
    ("ollama/tool-call-with-reasoning", "calls, 339 tokens: call_0npgcaye weather"),
    ("tavily/search-advanced-no-request-id", "2 whole hits, from What is OpenLLMetry?"),
    ("tavily/search-results", "4 whole hits, from Pydantic AI: Agent Framework"),
    (
        "more/deepseek/tool-call-reasoning-content-to-send-back",
        r#"calls, 679 tokens: call_00_sXqYgMESDht75NCLLZtt9804 load_capability {"id": "DICE_ROLL"} | sends back reasoning_content: "The user wants to play"#,
    ),
    ("more/mistral/content-array-with-thinking", "answered, 97 tokens: 144"),
    (
        "more/mistral/parallel-tool-calls",
        "calls, 128 tokens: vAKGXGFZD dice_roll {}; n9P3tR143 dice_roll {}; tXj57CGus dice_roll {}",
    ),
    ("more/openai/tool-call", "calls, 380 tokens: call_qTaxogV7BR0lJzQLma0VcCh9 get_exchange_rate"),
    (
        "more/openrouter/error-429-upstream",
        "waits 500ms: The model server answered 429: google/gemini-2.0-flash-exp:free is temporarily",
    ),
    (
        "more/openrouter/tool-call-reasoning-details-to-send-back",
        r#"{"city": "Berlin"} | sends back reasoning_details: [{"type":"reasoning.text","text":"The user is asking"#,
    ),
    (
        "stream/deepseek/tool-call-with-reasoning-content",
        r#"Japan"} | sends back reasoning_content: "The user"#,
    ),
    (
        "stream/gemini-openai/tool-call-no-index-empty-id",
        r#"calls, 25 tokens: call_1 return_list_of_str {"value":["apple","banana","orange"]}"#,
    ),
    ("stream/gpustack/text-without-done", "answered, 186 tokens: 1, 2, 3."),
    (
        "stream/groq/error-event-tool-use-failed",
        "told: Error: your tool call was not run: Tool call validation failed",
    ),
    (
        "stream/groq/parallel-tool-calls-usage-twice",
        "calls, 394 tokens: call_REDACTED_1 lookup_harbor_label null; call_REDACTED_2 lookup_orchard_label null",
    ),
    (
        "stream/llamacpp/tool-call-cut-mid-arguments",
        r#"calls, 185 tokens: call_REDACTED_1 record {"note": "The"#,
    ),
    ("stream/mistral/content-array-then-string", "answered, 97 tokens: 144"),
    (
        "stream/ollama/tool-call-with-reasoning",
        r#"calls, 345 tokens: call_5zat23rg weather {"latitude":"48.8575","longitude":"2.3514"}"#,
    ),
    (
        "stream/openai/parallel-tool-calls-in-fragments",
        "calls, 404 tokens: call_3rqTYrA6H21AYUaRGP4F66oq get_country {}; call_Xw9XMKBJU48kAAd78WgIswDx get_product_name {}",
    ),
    (
        "stream/openrouter/tool-call-reasoning-details-comments",
        r#"{"city": "Berlin"} | sends back reasoning_details: [{"type":"reasoning.text","text":"The user is asking for the weather in Berlin and specifically requesting that I use the reasoning_weather tool. I have all the required parameters:\n- city: \"Berlin\"\n\nLet me call the function with this parameter.","format":"anthropic-claude-v1","index":0,"signature":"EvsC"#,
    ),
];

async fn chat_meaning(reply: Reply) -> String {
    let (waiting, mut wait) = tokio::sync::mpsc::unbounded_channel();
    let http = Http::live().with_observer(move |event| {
        if let http::Event::Retry { wait, error } = event {
            waiting.send(format!("waits {wait:?}: {error}")).unwrap();
        }
    });
    let server = Server::start([reply, chat::answer("Done.")]);
    let model = Model::at(&http, server.url(), "m").with_streaming();
    let tools = [search_notes(Notes::parse("topic,note\na,b").unwrap())];
    let agent =
        Agent::new(model, "Help.", tools).with_budget(Budget { steps: 1, ..Budget::default() });
    let mut run = tokio::select! {
        Some(wait) = wait.recv() => return wait,
        run = agent.run("Go.") => match run {
            Ok(run) => run,
            Err(agent_loop::Error { cause: agent_loop::Cause::Model(Error::Refused(refusal)), .. }) => return format!("refused: {:?}", refusal.kind),
            Err(error) => return error.to_string(),
        },
    };
    let calls = run.tool_calls.iter().map(|called| &called.call);
    let calls: Vec<_> =
        calls.map(|call| format!("{} {} {}", call.id, call.name, call.arguments)).collect();
    match &run.messages[2..] {
        [_, Message::Note(_, correction)] => format!("told: {correction}"),
        _ if !calls.is_empty() => {
            let mut meaning = format!("calls, {}: {}", run.spent.usage, calls.join("; "));
            agent.say(&mut run, "Go on.").await.unwrap();
            for (field, value) in server.requests()[1].body["messages"][2].as_object().unwrap() {
                if !["role", "content", "tool_calls"].contains(&field.as_str()) {
                    meaning += &format!(" | sends back {field}: {value}");
                }
            }
            meaning
        }
        _ => format!(
            "{}, {}: {}",
            run.stop.code(),
            run.spent.usage,
            run.answer().unwrap_or_default()
        ),
    }
}

async fn tavily_meaning(reply: Reply) -> String {
    let tavily = Tavily::new(&Http::live(), Server::start([reply]).url(), None);
    let hits = tavily.search("q", 5, Topic::General).await.unwrap();
    let whole =
        hits.iter().filter(|hit| hit.url.starts_with("https://") && !hit.content.is_empty());
    format!("{} whole hits, from {}", whole.count(), hits[0].title)
}

#[tokio::test]
#[ignore = "needs WIRE_DIR"]
async fn every_recorded_reply_means_what_it_should() {
    let (wire, mut unread) = (std::env::var("WIRE_DIR").unwrap(), MEANINGS.to_vec());
    for (suffix, prefix) in [("", ""), ("-more", "more/"), ("-stream", "stream/")] {
        let set = format!("{}{suffix}", wire.trim_end_matches('/'));
        for folder in std::fs::read_dir(&set).expect(&set).map(Result::unwrap) {
            let service = folder.file_name().into_string().unwrap();
            for (file, reply) in testkit::replies_in(&folder.path()) {
                let actual = match service.as_str() {
                    "voyage" => continue,
                    "tavily" => tavily_meaning(reply).await,
                    _ => chat_meaning(reply).await,
                };
                let name = format!("{prefix}{service}/{file}");
                let Some(stated) = unread.iter().position(|(known, _)| *known == name) else {
                    panic!("{name} reads as {actual:?}: add it to MEANINGS");
                };
                let (_, meaning) = unread.remove(stated);
                expect_contains(&name, meaning, &actual);
                assert_eq!(actual.contains("sends back"), meaning.contains("sends back"), "{name}");
            }
        }
    }
    assert_eq!(unread, [], "these files are missing");
}
