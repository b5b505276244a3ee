//! A scripted model for every lesson. It knows a lesson by its tools, and takes the steps that a
//! capable model would, with one call in each reply as gpt-oss does.

use serde_json::{Value, json};
use testkit::{Reply, Request, chat};

const SEARCH: &str = "get_information_for_question_answering";

pub fn reply(request: &Request) -> Reply {
    if let Some(verdicts) = chat::as_judge(request, &[]) {
        return verdicts;
    }
    let messages = request.body["messages"].as_array().map_or(&[][..], Vec::as_slice);
    let is_answer = |it: &Value| it["role"] == "assistant" && it["tool_calls"].is_null();
    let turn = messages.rsplit(is_answer).next().unwrap_or_default();
    let said_by = |role: &'static str| {
        turn.iter().filter(move |it| it["role"] == role).filter_map(|it| it["content"].as_str())
    };
    let (question, results) =
        (said_by("user").next().unwrap_or_default(), Vec::from_iter(said_by("tool")));
    let tools = request.body["tools"].as_array().into_iter().flatten();
    let tools = Vec::from_iter(tools.filter_map(|tool| tool["function"]["name"].as_str()));

    match steps(&tools, question).into_iter().nth(results.len()) {
        Some((tool, arguments)) => chat::call(tool, arguments),
        None if tools.contains(&"final_answer") => {
            let topic = if question.contains("refund") { "refund" } else { "order" };
            chat::call(
                "final_answer",
                json!({"reply": prose(60), "topic": topic, "order": order_in(question)}),
            )
        }
        None if tools.contains(&SEARCH) => chat::answer(&cite(results[0])),
        None if tools.contains(&"research") => chat::answer(&report(results[0])),
        None => chat::answer(&prose(200)),
    }
}

/// The calls of one turn.
fn steps(tools: &[&str], question: &str) -> Vec<(&'static str, Value)> {
    let has = |tool| tools.contains(&tool);
    let notes = |topic| ("search_notes", json!({"topic": topic}));
    if has("edit_file") {
        let (tests, file) = (json!({"command": "cargo test -q"}), "src/lib.rs");
        let edit = json!({"path": file, "old": "count > 10", "new": "count >= 10"});
        let read = |path| ("read_file", json!({"path": path}));
        vec![
            ("run_command", tests.clone()),
            read(file),
            read("tests/check.rs"),
            ("edit_file", edit),
            ("run_command", tests),
        ]
    } else if has("book") {
        let search = |kind| ("search_travel", json!({"city": "Paris", "kind": kind}));
        let trip = json!({"items": [
            {"name": "Return flight Delhi to Paris", "quantity": 1},
            {"name": "Seine Budget Inn, Latin Quarter", "quantity": 2},
            {"name": "Seine river cruise", "quantity": 1},
        ]});
        let searches = ["flight", "hotel", "sight", "food"].map(search);
        let bill = json!({"items": trip["items"], "budget": 60_000});
        searches.into_iter().chain([("add_up", bill), ("book", trip)]).collect()
    } else if has("refund") {
        let order = json!({"order": order_in(question).unwrap_or(17)});
        let mut steps = vec![("find_order", order.clone())];
        if question.contains("refund") {
            steps.extend([("read_policy", json!({"policy": "refunds"})), ("refund", order)]);
        }
        steps
    } else if has("research") {
        vec![("research", json!({"parts": Vec::from_iter(question.split(", ").take(4))}))]
    } else if has("remember") {
        vec![notes("gravel bikes")]
    } else if has("search_notes") {
        ["chain wax", "gravel bikes", "tubeless tyres"].map(notes).into()
    } else if has(SEARCH) {
        vec![(SEARCH, json!({"user_query": question}))]
    } else if has("web_search") {
        vec![("web_search", json!({"query": question}))]
    } else {
        Vec::new()
    }
}

fn order_in(question: &str) -> Option<u32> {
    question.split_once("order ")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The first three sentences of the best passage, each with its citation.
fn cite(passages: &str) -> String {
    let Some((title, rest)) = passages.strip_prefix('[').and_then(|it| it.split_once(']')) else {
        return "The documents do not say.".into();
    };
    let text = rest.lines().skip(1).find(|line| line.ends_with('.')).unwrap_or_default();
    let sentences = text.trim_end_matches('.').split(". ").take(3);
    Vec::from_iter(sentences.map(|sentence| format!("{sentence} [{title}]."))).join(" ")
}

/// The researchers' cited findings, as they stand.
fn report(findings: &str) -> String {
    Vec::from_iter(findings.lines().filter(|line| line.ends_with("]."))).join("\n\n")
}

pub fn prose(words: usize) -> String {
    "This sentence only stands in for what a model writes. ".repeat(words / 10).trim().into()
}
