//! Grading an agent that has no documents, comparing reports, and keeping them.

use agent_eval::{Case, Conclusion, Error, Graded, Graders, Report, ReportFile, compare};
use agent_loop::{Agent, Message, Model, Reply, Run};
use agent_tools::http::Http;
use serde_json::{Value, json};
use testkit::{Server, chat, expect_contains, tempfile};

fn case(id: &str, mut labels: Value) -> Case {
    (labels["id"], labels["question"]) = (id.into(), "Refund order 17.".into());
    Case::parse_all(&json!({"version": 1, "cases": [labels]}).to_string()).unwrap().remove(0)
}

/// The model asks for a tool that it does not have, and then answers.
async fn run(answer: &str) -> Run {
    let server = Server::start([chat::call("refund", json!({})), chat::answer(answer)]);
    Agent::new(Model::at(&Http::live(), server.url(), "m"), "", []).run("q").await.unwrap()
}

#[tokio::test]
async fn a_typed_answer_is_graded_by_its_values() {
    let answer = json!({"refunded": false, "order": {"total": 5.0, "items": ["bell"]}, "note": "See\nterms"});
    let run = run(&answer.to_string()).await;
    for (labels, failed) in [
        (
            json!({"fields": {"refunded": false, "order": {"total": 5}}, "facts": ["bell", "see terms"]}),
            "",
        ),
        (json!({"fields": {"refunded": true}}), "facts"),
        (json!({"fields": {"order": {"items": []}}}), "facts"),
        (json!({"facts": ["refunded"]}), "facts"),
        (json!({"calls": ["refund"]}), "calls"),
        (json!({"never_calls": ["refund"]}), "calls"),
        (json!({"max_calls": 0}), "cost"),
        (json!({"unanswerable": true}), "admits"),
    ] {
        let graded = Graders::standard().grade(&case("a", labels.clone()), &run);
        assert_eq!(graded.failures.into_keys().collect::<String>(), failed, "{labels}");
    }
}

#[tokio::test]
async fn no_answer_fails_and_a_grader_can_be_replaced() {
    let (run, case) = (run("").await, case("a", json!({})));
    assert!(Graders::standard().grade(&case, &run).failures.contains_key("answers"));
    assert!(
        Graders::standard().with("answers", |_, _| Ok(())).grade(&case, &run).failures.is_empty()
    );
}

#[tokio::test]
async fn a_sub_agents_calls_count_and_an_earlier_turns_do_not() {
    let calling = |tool: &'static str| {
        Model::from_fn(move |request| match request.messages.last() {
            Some(Message::User(text)) if text == "Go." => {
                Ok(Reply::call(tool, r#"{"task": "Go."}"#))
            }
            _ => Ok(Reply::text("Done.")),
        })
    };
    let clerk = Agent::new(calling("refund"), "", []).into_tool("clerk", "");
    let agent = Agent::new(calling("clerk"), "", [clerk]);
    let case = case("a", json!({"never_calls": ["refund"], "max_calls": 1}));
    let failed =
        |run: &Run| Vec::from_iter(Graders::standard().grade(&case, run).failures.into_keys());

    let mut run = agent.run("Go.").await.unwrap();
    assert_eq!(failed(&run), ["calls", "cost"]);
    agent.say(&mut run, "Thanks.").await.unwrap();
    assert_eq!(failed(&run), [""; 0]);
}

fn graded(passed: bool) -> Graded {
    let failures = if passed { json!({}) } else { json!({"facts": "wrong"}) };
    serde_json::from_value(json!({"answer": "So.", "failures": failures})).unwrap()
}

fn report(passes: impl IntoIterator<Item = bool>) -> Report {
    let mut report = Report::default();
    for (id, passed) in passes.into_iter().enumerate() {
        report.add(&case(&id.to_string(), json!({})), graded(passed));
    }
    report
}

#[test]
fn a_difference_is_trusted_only_past_the_sign_test() {
    for (better, worse, chance, conclusion) in [
        (0, 0, 1.0, Conclusion::Unclear),
        (5, 0, 0.0625, Conclusion::Unclear),
        (6, 0, 0.03125, Conclusion::Better),
        (8, 2, 0.109375, Conclusion::Unclear),
        (1, 9, 0.021484375, Conclusion::Worse),
        (600, 600, 1.0, Conclusion::Unclear),
    ] {
        let before = report((0..better + worse).map(|id| id >= better));
        let comparison = compare(&before, &report((0..better + worse).map(|id| id < better)));
        assert!((comparison.chance() - chance).abs() < 1e-9, "{better} to {worse}");
        assert_eq!(comparison.conclusion(), conclusion);
    }
}

#[test]
fn edited_cases_and_extra_runs_are_no_progress() {
    let mut after = report([true, true, false, true]);
    after.rows[0].case.max_calls = Some(9);
    after.add(&case("1", json!({})), graded(true));
    let shown = compare(&report([false, true, true]), &after).to_string();
    let expected = "worse   2: 1/1 -> 0/1\n        now facts: wrong\n\
        Left out, as edited or in only one report: 0, 3\nCases: 0 better, 1 worse, 1 unchanged\n\
        The difference is too small to trust";
    expect_contains("the comparison", expected, &shown);
}

#[test]
fn a_report_is_saved_whole_and_replaces_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.json");
    let [mut first, mut second] = [(); 2].map(|()| ReportFile::new(&path).unwrap());
    first.save(&report([true])).unwrap();
    first.save(&report([true, false])).unwrap();
    assert!(matches!(second.save(&report([])), Err(Error::Exists(_))));
    assert!(matches!(ReportFile::new(&path), Err(Error::Exists(_))));
    assert!(matches!(ReportFile::new(folder.path().join("no/r.json")), Err(Error::Write { .. })));
    assert_eq!(ReportFile::load(&path).unwrap(), report([true, false]));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);

    std::fs::write(&path, r#"{"version": 2}"#).unwrap();
    expect_contains("the error", "version is 2", &ReportFile::load(&path).unwrap_err().to_string());
}

#[test]
fn both_sets_of_labels_agree_with_the_pages() {
    let pages: Vec<Value> = fixtures::PAGES.lines().map(|line| line.parse().unwrap()).collect();
    let body = |title: &String| {
        let page = pages.iter().find(|page| page["title"] == *title).expect(title);
        page["body"].as_str().unwrap()
    };
    let sets =
        [fixtures::CASES, fixtures::HELD_OUT_CASES].map(|json| Case::parse_all(json).unwrap());
    for cases in &sets {
        for case in cases {
            let text = case.pages.iter().map(body).collect::<Vec<_>>().join(" ");
            assert!(
                case.facts.iter().all(|fact| agent_citations::mentions(&text, fact)),
                "{}",
                case.id
            );
            assert_eq!(case.unanswerable, case.pages.is_empty(), "{}", case.id);
            assert_eq!(
                case.unanswerable,
                case.facts.is_empty() && case.means.is_empty(),
                "{}",
                case.id
            );
        }
        assert_eq!((cases.len(), cases.iter().filter(|case| case.unanswerable).count()), (24, 6));
    }
    for held_out in &sets[1] {
        let shares = |case: &Case| {
            case.id == held_out.id || case.facts.iter().any(|fact| held_out.facts.contains(fact))
        };
        assert!(!sets[0].iter().any(shares), "{}", held_out.id);
    }
}

#[tokio::test]
async fn a_case_that_needs_a_judge_fails_without_one() {
    let (run, case) =
        (run("It is refunded.").await, case("a", json!({"means": ["It was paid back."]})));
    assert!(Graders::standard().grade(&case, &run).failures.contains_key("means"));
    let judge = Model::from_fn(|_| Ok(agent_loop::Reply::text("1: supported S1")));
    assert!(Graders::standard().grade_with(&judge, &case, &run).await.unwrap().failures.is_empty());
}

#[test]
fn a_released_report_opens_whole() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/released/e31072d/report.json");
    let report = ReportFile::load(path).unwrap();
    assert_eq!((report.passed(), report.runs()), (2, 7));
    let stored: Value = std::fs::read_to_string(path).unwrap().parse().unwrap();
    assert_eq!(json!(report.rows), stored["rows"]);
    assert_eq!(compare(&report, &report).unchanged, 7);
}
