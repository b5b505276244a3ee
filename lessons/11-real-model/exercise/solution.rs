//! One solution to lesson 11's exercise.

use agent_citations::{Checked, mentions};
use agent_eval::Case;
use agent_tools::Passage;

#[derive(Debug, PartialEq)]
enum Cause {
    Tool,
    Retrieval,
    Instructions,
    Model,
}

fn cause(case: &Case, checked: &Checked, read: &[Passage]) -> Cause {
    let calls = &checked.run.tool_calls;
    let worked = |tool: &String| calls.iter().any(|it| it.call.name == *tool && it.result.is_ok());
    let was_read = |page: &String| read.iter().any(|passage| passage.title == *page);
    let first = checked.sent_back.as_ref().map(|(answer, _)| answer.as_str());
    let mut answers =
        first.into_iter().chain(checked.findings.as_ref().map(|last| last.answer.as_str()));
    let has_facts = |answer: &str| case.facts.iter().all(|fact| mentions(answer, fact));

    if !case.calls.iter().all(worked) {
        Cause::Tool
    } else if !case.pages.iter().all(was_read) {
        Cause::Retrieval
    } else if !case.facts.is_empty() && answers.any(has_facts) {
        Cause::Instructions
    } else {
        Cause::Model
    }
}

fn found_in_trace(case: &str) -> (Cause, &'static str, bool) {
    match case {
        "collscan" => (Cause::Model, "Indexes", true),
        _ => (Cause::Retrieval, "Change Streams", false),
    }
}

mod checks;
