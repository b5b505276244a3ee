//! Whole real exchanges with the Responses and Messages APIs, which other projects recorded.
//!
//! Each file in `WIRE_DIR-native` is one conversation. An agent has that conversation again, and is
//! saved and loaded between its steps. Each of its requests must hold all that the recorded one
//! does, and each reply must mean what [`MEANINGS`] says.

use agent_loop::{Agent, Api, Budget, Cause, Message, Run, ToolChoice};
use agent_tools::{Image, Tool};
use serde_json::{Map, Value, json};
use testkit::{Reply, Server};

use crate::{model_at, reload, watched};

/// How each conversation ends: the calls, the tokens (in, cached, out, reasoning) and the stop.
const MEANINGS: &[(&str, &str)] = &[
    (
        "anthropic/adaptive-thinking-and-tool-streamed",
        r#"get_weather {"city":"Tokyo"}; [1949, 0, 247, 0] Here's the current weather in "#,
    ),
    ("anthropic/cut-off", "[29, 0, 64, 0] cut_off"),
    (
        "anthropic/empty-end-turn-after-tool-result",
        r#"notify {"msg":"Deploy has been completed."}; [1331, 0, 67, 0] empty_reply"#,
    ),
    ("anthropic/error-401", "refused: Key"),
    ("anthropic/error-404-model", "refused: Model"),
    ("anthropic/forced-tool", r#"get_weather {"city":"Paris"}; [655, 0, 38, 0] max_steps"#),
    (
        "anthropic/forced-tool-with-adaptive-thinking",
        r#"final_result {"city":"Paris","country":"France"}; [671, 0, 55, 0] max_steps"#,
    ),
    ("anthropic/image", "[296, 0, 91, 0] This is a potato. It's a yello"),
    ("anthropic/no-tool-allowed", "[567, 0, 16, 0] Hello! 👋 How can I help you to"),
    (
        "anthropic/parallel-tool-calls",
        "lookup_harbor_label {}; lookup_orchard_label {}; [1546, 0, 96, 0] The alpha signal marker is **c",
    ),
    ("anthropic/prompt-caching", "[2646, 2222, 439, 0] Python is a beginner-friendly,"),
    ("anthropic/redacted-thinking", "[234, 0, 28, 15] DONE"),
    (
        "anthropic/thinking-goes-back-with-tool-result",
        r#"get_weather {"city":"Tokyo"}; [1492, 0, 404, 0] Here's the current weather rep"#,
    ),
    (
        "anthropic/tool-calls-in-sequence-streamed",
        r#"add {"x":3,"y":4}; subtract {"x":7,"y":5}; [2562, 0, 184, 0] The final number is **2**."#,
    ),
    ("responses/all-tokens-spent-on-reasoning", "[16, 0, 0, 0] cut_off"),
    (
        "responses/commentary-before-a-call",
        r#"get_capital {"country":"PotatoLand"}; [213, 0, 88, 29] The capital of PotatoLand is *"#,
    ),
    ("responses/cut-off-mid-call-streamed", r#"add {"x":48151; [83, 0, 16, 0] max_steps"#),
    ("responses/error-400-setting", "refused: Other"),
    ("responses/error-401", "refused: Key"),
    ("responses/forced-tool", r#"subtract {"x":9,"y":4}; [140, 0, 10, 0] max_steps"#),
    ("responses/image", "[663, 0, 20, 0] Hello! I see you've shared an "),
    (
        "responses/parallel-tool-calls",
        r#"lookup_harbor_label {}; lookup_orchard_label {}; [363, 0, 65, 0] The labels are "crimson-harbor"#,
    ),
    (
        "responses/reasoning-goes-back-with-tool-result",
        r#"get_weather {"city":"Tokyo, Japan"}; [364, 0, 116, 8] Tokyo, Japan is currently **72"#,
    ),
    ("responses/reasoning-over-five-turns", "[9130, 0, 210, 0] ALPHA-17 | octagon | Kyoto | 8"),
    ("responses/refusal", "[43, 0, 11, 0] I'm sorry, I can't assist with"),
    (
        "responses/tool-then-text-streamed",
        "lookup_harbor_label {}; [251, 0, 41, 9] The harbor label is crimson-ha",
    ),
    ("responses/vllm", "[14, 0, 8, 0] cut_off"),
];

/// Settings that have no method of their own, and go through `with_extra`.
const EXTRA: [&str; 3] = ["/thinking/budget_tokens", "/reasoning/mode", "/text/format"];

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a string, or of a list of parts.
fn text(value: &Value) -> String {
    let parts = || list(value).iter().filter_map(|part| part["text"].as_str()).collect();
    value.as_str().map_or_else(parts, str::to_owned)
}

fn history(request: &Value) -> &[Value] {
    list(request.get("input").unwrap_or(&request["messages"]))
}

/// A tool that gives the result which the recorded one gave.
fn tool(definition: &Value, last_request: &Value) -> Tool {
    let name = text(&definition["name"]);
    let items = history(last_request).iter().flat_map(|it| list(&it["content"]).iter().chain([it]));
    let call = items.clone().find(|item| item["name"] == name);
    let id = call.map(|call| call.get("call_id").unwrap_or(&call["id"]));
    let is_result =
        |it: &&Value| it.get("tool_use_id").or(it.get("output").and(it.get("call_id"))) == id;
    let result =
        items.clone().find(is_result).map(|it| text(it.get("output").unwrap_or(&it["content"])));
    let schema = definition.get("parameters").unwrap_or(&definition["input_schema"]).clone();
    Tool::from_schema(&name, text(&definition["description"]), schema, move |_, _| {
        std::future::ready(Ok(result.clone().unwrap_or_default()))
    })
}

/// An agent with the settings of `request`.
fn agent(server: &Server, api: Api, request: &Value, last_request: &Value) -> Agent {
    let mut model = model_at(server, api).with_name(&text(&request["model"]));
    if let Some(tokens) = request["max_tokens"].as_u64().or(request["max_output_tokens"].as_u64()) {
        model = model.with_reply_tokens(tokens);
    }
    let effort =
        request["reasoning"]["effort"].as_str().or(request["output_config"]["effort"].as_str());
    if let Some(effort) = effort.or((request["thinking"]["type"] == "adaptive").then_some("high")) {
        model = model.with_reasoning_effort(effort);
    }
    if let Some(temperature) = request["temperature"].as_f64() {
        model = model.with_temperature(temperature);
    }
    if request["stream"] == true {
        model = model.with_streaming();
    }
    let extra = EXTRA.iter().filter(|place| request.pointer(place).is_some());
    let extra = extra.filter_map(|place| place.split('/').nth(1));
    model = model.with_extra(extra.map(|it| (it.into(), request[it].clone())).collect());

    let choice = &request["tool_choice"];
    let choice = match (choice["name"].as_str(), choice["type"].as_str().or(choice.as_str())) {
        (Some(name), _) => ToolChoice::Tool(name.into()),
        (_, Some("any" | "required")) => ToolChoice::Required,
        (_, Some("none")) => ToolChoice::None,
        _ => ToolChoice::Auto,
    };
    let tools = Vec::from_iter(list(&request["tools"]).iter().map(|it| tool(it, last_request)));
    let instructions = text(request.get("system").unwrap_or(&request["instructions"]));
    Agent::new(model, instructions, tools).with_tool_choice(choice)
}

/// Adds what the user said last in `request`, unless that is a tool's result.
fn add_question(run: &mut Run, request: &Value) {
    let content = &history(request).last().unwrap()["content"];
    match run.messages.last() {
        _ if text(content).is_empty() => {}
        // Straight after a result, it is the program that speaks.
        Some(Message::Tool(..)) => run.messages.push(Message::note(text(content))),
        _ => run.messages.push(Message::User(text(content))),
    }
    let url = |part: &Value| {
        Some(part.get("image_url").unwrap_or(&part["source"]["url"]).as_str()?.to_owned())
    };
    run.messages.extend(list(content).iter().filter_map(url).map(Image::at).map(Message::Image));
}

/// Whether to leave a field out means the same as to send it so.
fn is_default(field: &str, value: &Value, beside: &Map<String, Value>) -> bool {
    match field {
        "stream" => value == false,
        "instructions" => value == "",
        "tool_choice" => value == "auto" || value["type"] == "auto",
        "ttl" => value == "5m",
        "type" => value == "message",
        "status" => beside["type"] == "function_call_output",
        // We never ask for strict arguments, which cannot be optional.
        _ => field == "strict" || value.is_null(),
    }
}

#[track_caller]
fn expect_holds(ours: &Value, theirs: &Value, place: &str) {
    match (ours, theirs) {
        (Value::Object(_), Value::Object(fields)) => {
            for (field, value) in fields.iter().filter(|(name, it)| !is_default(name, it, fields)) {
                expect_holds(&ours[field], value, &format!("{place}/{field}"));
            }
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
                expect_holds(ours, theirs, &format!("{place}/{index}"));
            }
        }
        // Both APIs take a string for a list of one text.
        (Value::String(plain), Value::Array(parts))
        | (Value::Array(parts), Value::String(plain)) => {
            assert_eq!((parts.len(), &parts[0]["text"]), (1, &json!(plain)), "{place}");
        }
        (Value::Number(_), _) => assert_eq!(ours.as_f64(), theirs.as_f64(), "{place}"),
        _ => assert_eq!(ours, theirs, "{place}"),
    }
}

async fn meaning(name: &str, api: Api, exchanges: &[Value]) -> String {
    let server = Server::start(exchanges.iter().map(Reply::recorded));
    let (mut run, last_request) = (None, &exchanges.last().unwrap()["request"]);
    for (step, request) in exchanges.iter().map(|exchange| &exchange["request"]).enumerate() {
        let budget = Budget { steps: step + 1, ..Budget::default() };
        let (agent, events) =
            watched(agent(&server, api, request, last_request).with_budget(budget));
        let run = run.insert(run.as_ref().map_or_else(|| agent.start(), reload));
        add_question(run, request);
        let outcome = agent.resume(run).await;
        expect_holds(&server.requests()[step].body, request, &format!("{name} {step}"));
        match outcome.map_err(|error| error.cause) {
            Err(Cause::Model(error)) => {
                return format!("refused: {:?}", error.refusal_kind().unwrap());
            }
            outcome => outcome.unwrap(),
        }
        if let Some(answer) = run.answer().filter(|_| request["stream"] == true) {
            assert_eq!(events.text().trim(), answer, "{name}");
        }
    }
    let run = run.unwrap();
    let calls = run.tool_calls.iter().map(|it| format!("{} {}; ", it.call.name, it.call.arguments));
    let used = run.spent.usage;
    let tokens =
        [used.prompt_tokens, used.cached_tokens, used.completion_tokens, used.reasoning_tokens];
    format!(
        "{}{tokens:?} {:.30}",
        String::from_iter(calls),
        run.answer().unwrap_or(run.stop.code())
    )
}

#[tokio::test]
#[ignore = "needs WIRE_DIR"]
async fn every_recorded_conversation_can_be_had_again() {
    let (wire, mut found) = (std::env::var("WIRE_DIR").unwrap(), Vec::new());
    for (service, api) in [("anthropic", Api::Messages), ("responses", Api::Responses)] {
        let folder = format!("{}-native/{service}", wire.trim_end_matches('/'));
        for path in std::fs::read_dir(&folder).expect(&folder).map(|file| file.unwrap().path()) {
            let name = format!("{service}/{}", path.file_stem().unwrap().display());
            let file: Value = std::fs::read_to_string(path).unwrap().parse().unwrap();
            let meaning = meaning(&name, api, list(&file["exchanges"])).await;
            found.push((name, meaning));
        }
    }
    found.sort();
    let found = Vec::from_iter(found.iter().map(|(name, meaning)| (&**name, &**meaning)));
    assert_eq!(found, MEANINGS);
}
