//! Real replies, recorded by other projects, through the real clients.
//!
//! `WIRE_DIR` holds a folder for each service, of JSON files with `status`, `headers` and `body`.
//! A file whose meaning is not stated here fails the test. Voyage's are `agent-library`'s to test.

use agent_loop::{Agent, Budget, Message, Model};
use agent_tools::{
    Notes, Tavily, Topic,
    http::{self, Error, Http},
    search_notes,
};
use testkit::{Reply, Server, expect_contains};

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
    (
        "groq/error-400-tool-use-failed-plain-text",
        "told: Error: your tool call was not run: Tool choice is required",
    ),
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
    ("llamacpp/tool-call-with-reasoning-content", "calls, 388 tokens: call_REDACTED_1 subtract"),
    ("ollama/error-401-cloud-null-code", "refused: Key"),
    ("ollama/final-answer-with-reasoning", "answered, 554 tokens: The current weather in Berlin"),
    ("ollama/parallel-tool-calls", "calls, 555 tokens: call_blwig54z weather"),
    ("ollama/tool-call-with-reasoning", "calls, 339 tokens: call_0npgcaye weather"),
    ("tavily/search-advanced-no-request-id", "2 whole hits, from What is OpenLLMetry?"),
    ("tavily/search-results", "4 whole hits, from Pydantic AI: Agent Framework"),
];

async fn chat_meaning(reply: Reply) -> String {
    let (waiting, mut wait) = tokio::sync::mpsc::unbounded_channel();
    let http = Http::live().with_observer(move |event| {
        if let http::Event::Retry { wait, .. } = event {
            waiting.send(wait).unwrap();
        }
    });
    let model = Model::at(&http, Server::start([reply]).url(), "m");
    let tools = [search_notes(Notes::parse("topic,note\na,b").unwrap())];
    let agent =
        Agent::new(model, "Help.", tools).with_budget(Budget { steps: 1, ..Budget::default() });
    let run = tokio::select! {
        Some(wait) = wait.recv() => return format!("waits {wait:?}"),
        run = agent.run("Go.") => match run {
            Ok(run) => run,
            Err(Error::Refused(refusal)) => return format!("refused: {:?}", refusal.kind),
            Err(error) => return error.to_string(),
        },
    };
    let calls = run.tool_calls.iter().map(|called| &called.call);
    let calls: Vec<_> =
        calls.map(|call| format!("{} {} {}", call.id, call.name, call.arguments)).collect();
    match &run.messages[2..] {
        [_, Message::User(correction)] => format!("told: {correction}"),
        _ if !calls.is_empty() => format!("calls, {}: {}", run.spent.usage, calls.join("; ")),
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
    let mut read = 0;
    for folder in std::fs::read_dir(std::env::var("WIRE_DIR").unwrap()).unwrap() {
        let service = folder.unwrap().file_name().into_string().unwrap();
        for (file, reply) in testkit::wire(&service) {
            let actual = match service.as_str() {
                "voyage" => continue,
                "tavily" => tavily_meaning(reply).await,
                _ => chat_meaning(reply).await,
            };
            let name = format!("{service}/{file}");
            let stated = MEANINGS.iter().find(|(known, _)| *known == name);
            let (_, meaning) =
                stated.unwrap_or_else(|| panic!("{name} reads as {actual:?}: add it to MEANINGS"));
            expect_contains(&name, meaning, &actual);
            read += 1;
        }
    }
    assert!(read > 0, "WIRE_DIR holds no replies");
}
