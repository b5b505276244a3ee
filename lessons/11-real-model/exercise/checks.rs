//! The checks. A scripted model fails in each way, and the real loop makes the run that you judge.

use std::{error::Error, sync::Arc};

use agent_citations::{Checked, Evidence, Recipe};
use agent_eval::Case;
use agent_loop::{Agent, Model};
use agent_tools::{Documents, Passage};
use serde_json::{Value, json};
use testkit::{chat, expect_eq};

use super::Cause;

const SEARCH: &str = "get_information_for_question_answering";
const PAGE: &str = "get_page_content_for_summarization";
const GIVES_UP: &str = "The documents do not say.";

type Found<T> = Result<Vec<T>, Box<dyn Error + Send + Sync>>;

/// Finds the pages whose titles are in the query.
struct Manual;

#[async_trait::async_trait]
impl Documents for Manual {
    async fn relevant_passages(&self, query: &str, _: usize) -> Found<Passage> {
        let pages = [
            ("Tyres", "Pump them to 6 bar, or 4 bar in snow."),
            ("Tyres for Snow", "Fit studs."),
            ("Chains", "Wax it every 300 km. See also Tyres, at 6 bar."),
        ];
        let found = pages.into_iter().filter(|(title, _)| query.contains(title));
        let passage = |(title, body): (&str, &str)| Passage {
            title: title.into(),
            source: "manual.md".into(),
            body: body.into(),
        };
        Ok(found.map(passage).collect())
    }

    async fn pages_titled(&self, title: &str) -> Found<Passage> {
        self.relevant_passages(title, 1).await
    }

    async fn titles(&self) -> Found<String> {
        Ok(vec!["Tyres".into(), "Tyres for Snow".into(), "Chains".into()])
    }
}

fn call(tool: &str, query: &str) -> testkit::Reply {
    chat::call(tool, json!({"user_query": query}))
}

/// A case that wants a search, the page Tyres and "6 bar", but for these `changes`.
fn case(changes: Value) -> Case {
    let mut case = json!({
        "id": "case", "question": "What should I do?",
        "calls": [SEARCH], "pages": ["Tyres"], "facts": ["6 bar"],
    });
    case.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap_or_default());
    Case::parse_all(&json!({"version": 1, "cases": [case]}).to_string()).unwrap().remove(0)
}

/// What you make of a run with these calls and answers. The last answer repeats if it is sent back.
async fn cause(changes: Value, calls: &[testkit::Reply], answers: &[&str]) -> Cause {
    let answers = answers.iter().map(|answer| chat::answer(answer));
    // As the judge, it supports no claim.
    let server = chat::with_judge(calls.iter().cloned().chain(answers), &[""]);
    let model = Model::at(&agent_tools::http::Http::live(), server.url(), "scripted");
    let (case, evidence) = (case(changes), Evidence::new(Arc::new(Manual)));
    let agent = Agent::new(model.clone(), "Cite.", evidence.tools());
    let run = Recipe::plain().with_check(agent, model).run(&case.question).await.unwrap();
    let checked = Checked::from(run);
    super::cause(&case, &checked, &evidence.read_in(&checked.run))
}

#[tokio::test]
async fn rule_1_a_tool_that_never_worked_comes_first() {
    let broken = || chat::call(SEARCH, json!({"user_query": ["a", "list"]}));
    for (what, changes, calls) in [
        ("it made no call", json!({}), vec![]),
        ("it took the other tool", json!({}), vec![call(PAGE, "Tyres")]),
        ("its only search was an error", json!({}), vec![broken()]),
        ("the case wants the page tool", json!({"calls": [PAGE]}), vec![call(SEARCH, "Tyres")]),
        ("the case wants both", json!({"calls": [SEARCH, PAGE]}), vec![call(SEARCH, "Tyres")]),
    ] {
        expect_eq(what, Cause::Tool, cause(changes, &calls, &["Which tyres?"]).await);
    }
    let found = cause(json!({}), &[broken(), call(SEARCH, "Tyres")], &[GIVES_UP]).await;
    expect_eq("a bad search, then a good one: is the cause Tool?", false, found == Cause::Tool);
}

#[tokio::test]
async fn rule_2_a_page_that_was_never_read_is_retrieval() {
    for (what, pages, query) in [
        ("the search found nothing", json!(["Tyres"]), "bells"),
        ("it found a page that only names the right one", json!(["Tyres"]), "Chains"),
        ("the case wants Chains, and it found Tyres", json!(["Chains"]), "Tyres"),
        ("it found a longer title", json!(["Snow"]), "Tyres for Snow"),
        ("it found one page of two", json!(["Tyres", "Chains"]), "Tyres"),
    ] {
        let found = cause(json!({"pages": pages}), &[call(SEARCH, query)], &["Use 6 bar."]).await;
        expect_eq(what, Cause::Retrieval, found);
    }
}

#[tokio::test]
async fn rule_3_a_model_that_knew_was_failed_by_the_instructions() {
    let search = [call(SEARCH, "Chains and Tyres")];
    for (what, facts, answers) in [
        ("it knew, and cited nothing", json!(["6 bar"]), ["Use **6** bar."; 2]),
        ("it knew, and gave up when sent back", json!(["6 bar"]), ["Use 6 bar.", GIVES_UP]),
        ("it knew only when sent back", json!(["300 km", "wax"]), ["Oil it.", "Wax at 300 km."]),
    ] {
        let found = cause(json!({"facts": facts}), &search, &answers).await;
        expect_eq(what, Cause::Instructions, found);
    }
}

#[tokio::test]
async fn rule_4_the_model_is_blamed_last() {
    let search = [call(SEARCH, "Tyres")];
    let both = json!({"facts": ["6 bar", "4 bar"]});
    let no_answer = json!({"facts": [], "pages": [], "unanswerable": true});
    for (what, changes, answers) in [
        ("it read the page, and gave up", json!({}), [GIVES_UP; 2]),
        ("it took the wrong number", json!({}), ["Use 4 bar [Tyres]."; 2]),
        ("16 bar is not 6 bar", json!({}), ["Use 16 bar."; 2]),
        ("each answer has one fact of two", both, ["Use 6 bar.", "Use 4 bar."]),
        ("it answered a case that has no answer", no_answer, ["Use 6 bar."; 2]),
    ] {
        expect_eq(what, Cause::Model, cause(changes, &search, &answers).await);
    }
}

#[test]
fn rule_5_the_cause_is_found_in_a_real_trace() {
    for (case, found) in [
        ("collscan", (Cause::Model, "Indexes", true)),
        ("notifications", (Cause::Retrieval, "Change Streams", false)),
    ] {
        let is_right = super::found_in_trace(case) == found;
        expect_eq(
            &format!("whether found_in_trace({case:?}) is what the trace shows"),
            true,
            is_right,
        );
    }
}

#[tokio::test]
async fn at_work() {
    for (query, answer, expected) in [
        ("Chains", "Use 6 bar.", Cause::Retrieval),
        ("Tyres", "Use 6 bar.", Cause::Instructions),
        ("Tyres", "Use 4 bar.", Cause::Model),
    ] {
        let found = cause(json!({}), &[call(SEARCH, query)], &[answer]).await;
        println!("The agent searched for {query:?} and said {answer:?}. Your cause: {found:?}");
        expect_eq("the cause", expected, found);
    }
}
