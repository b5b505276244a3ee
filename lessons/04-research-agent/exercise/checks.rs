//! The checks. The model here is a script, so they look at what it is sent and at what the loop
//! does. Whether a real model obeys your instructions is something only a live run can show.

use std::sync::Mutex;

use agent_loop::Model;
use agent_tools::{Catalog, Notes, http::Http, nearest, search_notes, search_travel};
use serde_json::{Value, json};
use testkit::{Reply, Request, Server, chat, expect_contains, expect_eq};

const QUESTION: &str = "Are e-bikes selling?";
const HELMETS: &str = "Helmet sales are level with last year.";
const OTHER_NOTES: &str =
    "topic,note\nbells,Up.\nlocks,Down.\nlights,Level.\npumps,New.\nracks,Old.";
const SURVEY: &str = "dealer survey: Dealers say that e-bike sales rose 12% this spring.";
const IMPORTS: &str = "import figures: Customs figures show that e-bike sales fell 8% this spring.";

fn notes() -> Notes {
    Notes::parse(include_str!("notes.csv")).unwrap()
}

fn says(text: &str) -> Value {
    json!({"role": "assistant", "content": text})
}

/// A reply that makes these calls, each an id, a tool's name and its arguments.
fn asks_for(calls: &[(&str, &str, &str)]) -> Value {
    let calls = calls.iter().map(|(id, name, arguments)| {
        json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}})
    });
    json!({"role": "assistant", "content": null, "tool_calls": calls.collect::<Value>()})
}

fn result(id: &str, content: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": content})
}

/// Runs your loop against these replies. Returns its answer, and the messages of each request.
async fn run_loop(replies: &[Value], max_steps: usize) -> (Option<String>, Vec<Vec<Value>>) {
    let requests = Mutex::new(Vec::new());
    let model = |messages: &[Value]| {
        let mut requests = requests.lock().unwrap();
        requests.push(messages.to_vec());
        let reply = replies.get(requests.len() - 1).cloned();
        reply.unwrap_or_else(|| panic!("request {} is one too many", requests.len()))
    };
    let answer = super::run_loop(&model, &search_notes(notes()), QUESTION, max_steps).await;
    (answer, requests.into_inner().unwrap())
}

/// What the model is sent after the question, once it has given these replies.
async fn sent_after(replies: &[Value]) -> Vec<Value> {
    let (answer, mut requests) = run_loop(&[replies, &[says("Done.")]].concat(), 8).await;
    expect_eq("the answer", Some("Done."), answer.as_deref());
    // A system prompt of your own may come first.
    let mut messages =
        requests.pop().unwrap_or_default().into_iter().skip_while(|it| it["role"] == "system");
    let first = messages.next().map_or("nothing".into(), |first| describe(&first));
    let question = describe(&json!({"role": "user", "content": QUESTION}));
    expect_eq("the first message of the last request", question, first);
    messages.collect()
}

/// A message in words.
fn describe(message: &Value) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let calls = message["tool_calls"].as_array().into_iter().flatten().map(|call| {
        let (name, arguments) = (&call["function"]["name"], &call["function"]["arguments"]);
        format!("{} {} (id {})", text(name), text(arguments), text(&call["id"]))
    });
    let (calls, content) = (Vec::from_iter(calls).join(" and "), text(&message["content"]));
    match message["role"].as_str() {
        Some("assistant") if calls.is_empty() => format!("the model's answer: {content}"),
        Some("assistant") => format!("the model's call of {calls}"),
        Some("user") => format!("the user's message: {content}"),
        Some("tool") => format!("the result for id {}: {content}", text(&message["tool_call_id"])),
        _ => format!("a message with the role {}: {content}", text(&message["role"])),
    }
}

/// Fails at the first message that differs.
#[track_caller]
fn expect_messages(expected: &[Value], actual: &[Value]) {
    for at in 0..expected.len().max(actual.len()) {
        let pair = [expected.get(at), actual.get(at)];
        let mut words = pair.map(|message| message.map_or("no more messages".into(), describe));
        if words[0] == words[1] {
            // Only a field that the words leave out can differ.
            words = pair.map(|message| message.map(Value::to_string).unwrap_or_default());
        }
        let ([expected, actual], number) = (words, at + 1);
        assert!(
            pair[0] == pair[1],
            "message {number} after the question\n  expected: {expected}\n  actual:   {actual}"
        );
    }
}

async fn compare(notes: &Notes, a: &str, b: &str) -> Vec<String> {
    let arguments = json!({"a": a, "b": b}).to_string();
    let result = super::compare_notes(notes.clone()).call(&arguments).await;
    let text = result.unwrap_or_else(|error| format!("Error: {error}"));
    text.lines().map(str::to_owned).collect()
}

/// Runs your agent against these replies, and returns the last request that the model was sent.
async fn last_request(replies: impl IntoIterator<Item = Reply>) -> Request {
    let server = Server::start(replies);
    let model = Model::at(&Http::live(), server.url(), "scripted");
    super::analyst(model, notes()).run(QUESTION).await.unwrap();
    server.requests().pop().unwrap()
}

#[tokio::test]
async fn rule_1_a_reply_with_no_calls_is_the_answer() {
    let (answer, _) = run_loop(&[says("Yes.")], 8).await;
    expect_eq("the answer", Some("Yes."), answer.as_deref());
    let (answer, _) =
        run_loop(&[json!({"role": "assistant", "content": "No.", "tool_calls": []})], 8).await;
    expect_eq("the answer, beside an empty tool_calls", Some("No."), answer.as_deref());
}

#[tokio::test]
async fn rule_2_the_model_is_sent_its_call_and_then_the_result() {
    let first = asks_for(&[("a1", "search_notes", r#"{"topic": "helmets"}"#)]);
    let mut second = asks_for(&[("b2", "search_notes", r#"{"topic": "Helmets"}"#)]);
    second["content"] = "Let me look again.".into();
    let sent = sent_after(&[first.clone(), second.clone()]).await;
    expect_messages(&[first, result("a1", HELMETS), second, result("b2", HELMETS)], &sent);
}

#[tokio::test]
async fn rule_3_two_calls_at_once_get_two_results() {
    let both = [asks_for(&[
        ("x", "search_notes", r#"{"topic": "dealer survey"}"#),
        ("y", "search_notes", r#"{"topic": "helmets"}"#),
    ])];
    let survey = notes().find("dealer survey").unwrap();
    let expected = [both[0].clone(), result("x", &survey), result("y", HELMETS)];
    expect_messages(&expected, &sent_after(&both).await);
}

#[tokio::test]
async fn rule_4_a_mistake_goes_back_to_the_model() {
    let cut_off = r#"{"topic": "hel"#;
    let error = search_notes(notes()).call(cut_off).await.unwrap_err().to_string();
    for (name, arguments, told) in [
        ("search_web", r#"{"topic": "helmets"}"#, "search_notes"),
        ("notes", r#"{"topic": "helmets"}"#, "search_notes"),
        ("search_notes", cut_off, &error),
    ] {
        let good = ("good", "search_notes", r#"{"topic": "helmets"}"#);
        let reply = [asks_for(&[("bad", name, arguments), good])];
        let sent = sent_after(&reply).await;
        let read = sent.get(1).and_then(|result| result["content"].as_str()).unwrap_or_default();
        let what = format!("the result of {name} {arguments}");
        expect_eq(&format!("the start of {what}"), "Error:", read.get(..6).unwrap_or(read));
        expect_contains(&what, told, read);
        expect_messages(&[reply[0].clone(), result("bad", read), result("good", HELMETS)], &sent);
    }

    // Given another tool, the loop must know it by its own name. This model repeats what it reads.
    let model = |messages: &[Value]| match messages {
        [.., last] if last["role"] == "tool" => says(last["content"].as_str().unwrap_or_default()),
        _ => asks_for(&[("a1", "search_notes", r#"{"topic": "helmets"}"#)]),
    };
    let tool =
        search_travel(Catalog::parse("city,kind,name,price,unit\nRome,sight,Forum,0,").unwrap());
    let read = super::run_loop(&model, &tool, QUESTION, 8).await.unwrap_or_default();
    expect_contains(
        "the result of search_notes, if the tool is search_travel",
        "search_travel",
        &read,
    );
}

#[tokio::test]
async fn rule_5_a_model_that_never_stops_is_stopped() {
    let search = |id| (id, "search_notes", r#"{"topic": "helmets"}"#);
    let again = asks_for(&[search("a"), search("b")]);
    for max_steps in [0, 3, 12] {
        let (answer, requests) = run_loop(&vec![again.clone(); 50], max_steps).await;
        expect_eq(&format!("requests, with max_steps {max_steps}"), max_steps, requests.len());
        expect_eq("the answer", None, answer);
    }
    let (answer, _) = run_loop(&[again, says("Just in time.")], 2).await;
    expect_eq("an answer at the last step", Some("Just in time."), answer.as_deref());
}

#[tokio::test]
async fn rule_6_compare_notes_gives_both_notes_in_order() {
    let lines = compare(&notes(), "dealer survey", "import figures").await;
    expect_eq("the lines", [SURVEY, IMPORTS], lines);
    let lines = compare(&Notes::parse(OTHER_NOTES).unwrap(), "locks", "bells").await;
    expect_eq("the lines, from other notes", ["locks: Down.", "bells: Up."], lines);
}

#[tokio::test]
async fn rule_7_a_missing_topic_costs_only_its_own_line() {
    let (notes, others) = (notes(), Notes::parse(OTHER_NOTES).unwrap());
    for (notes, missing, found) in [
        (&notes, "helmet", "dealer survey"),
        (&others, "pump", "bells"),
        (&others, "rack", "locks"),
    ] {
        for (a, b, at) in [(missing, found, 0), (found, missing, 1)] {
            let lines = compare(notes, a, b).await;
            expect_eq(&format!("how many lines for {a} and {b}"), 2, lines.len());
            expect_contains(
                "the missing topic's line",
                &format!("{missing}: Nothing found."),
                &lines[at],
            );
            expect_contains("its nearest topics", &nearest(missing, notes.topics()), &lines[at]);
            let other = format!("{found}: {}", notes.find(found).unwrap());
            expect_eq("the other line", &other, &lines[1 - at]);
        }
    }
}

#[tokio::test]
async fn rule_8_the_agent_can_use_both_tools() {
    let request = last_request([
        chat::call("search_notes", json!({"topic": "helmets"})),
        chat::call("compare_notes", json!({"a": "dealer survey", "b": "import figures"})),
        chat::answer("Done."),
    ])
    .await;
    let results = request.said_by("tool");
    expect_eq("tool results that the model is sent", 2, results.len());
    expect_contains("what it reads from search_notes", "Helmet sales", results[0]);
    expect_contains("what it reads from compare_notes", IMPORTS, results[1]);
}

#[tokio::test]
async fn rule_9_the_model_is_told_about_disagreement_and_having_no_answer_word_check() {
    let request = last_request([chat::answer("Done.")]).await;
    let instructions = request.said_by("system").concat().to_lowercase();
    expect_contains("the instructions", "disagree", &instructions);
    expect_contains("the instructions", "the notes do not say", &instructions);
}

#[tokio::test]
async fn at_work() {
    let replies = [
        asks_for(&[("a1", "search_web", r#"{"query": "e-bikes"}"#)]),
        asks_for(&[("a2", "search_notes", r#"{"topic": "dealer survey"}"#)]),
        says("Dealers say that sales rose 12%."),
    ];
    let (answer, mut requests) = run_loop(&replies, 8).await;
    println!("Your loop:");
    requests.pop().unwrap().iter().for_each(|message| println!("  {}", describe(message)));
    println!("  It returned: {}\n\nYour analyst:", answer.unwrap());

    let model = Model::from_fn(|request| {
        let both = json!({"a": "dealer survey", "b": "import figures"});
        Ok(match request.messages.len() {
            2 => agent_loop::Reply::call("compare_notes", both),
            _ => agent_loop::Reply::text("The notes disagree: up 12%, or down 8%."),
        })
    });
    let run = super::analyst(model, notes()).run(QUESTION).await.unwrap();
    print!("{}", agent_cli::transcript(&run.messages));
    expect_contains("what the model read", IMPORTS, &run.tool_calls[0].text());
}
