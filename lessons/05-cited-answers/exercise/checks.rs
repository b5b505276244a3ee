//! The checks. A closure plays both the model and the judge.

use std::sync::{Arc, Mutex};

use agent_loop::{Agent, Message, Model, Reply, Run};
use agent_tools::{Output, Passage, tool};
use testkit::{expect_contains, expect_eq, expect_lacks};

const GOOD: &str = "The port is 27017 [Ports].";
const BAD: &str = "The port is 80 [Ports].";

/// Search the manual.
#[tool]
fn search() -> Output {
    let pages =
        [("Ports", "It listens on 27017."), ("Port", "Port is a wine."), ("Logs", "Keep logs.")];
    let passage = |(title, body): (&str, &str)| Passage {
        title: title.into(),
        source: "manual.md".into(),
        body: body.into(),
    };
    Vec::from(pages.map(passage)).into()
}

/// The model searches, and gives these answers. The judge says `yes` to a true line and `no` to a
/// false one. This returns the run, and the text of each request to the judge.
async fn ask(answers: &'static [&str], [yes, no]: [&'static str; 2]) -> (Run, Vec<String>) {
    let judged = Arc::new(Mutex::new(Vec::new()));
    let log = judged.clone();
    let model = Model::from_fn(move |request| {
        if request.tools.is_empty() {
            let text =
                request.messages.iter().filter_map(Message::text).collect::<Vec<_>>().join("\n");
            log.lock().unwrap().push(text.clone());
            return Ok(Reply::text(if text.contains("is 80") { no } else { yes }));
        }
        let said = request.messages.iter().filter(|it| matches!(it, Message::Assistant(..)));
        Ok(match said.count() {
            0 => Reply::call("search", "{}"),
            count => Reply::text(answers[count.min(answers.len()) - 1]),
        })
    });
    let agent = Agent::new(model, "Cite.", [search()]).with_hook(super::LineByLine);
    let run = agent.run("Which port?").await.unwrap();
    (run, judged.lock().unwrap().clone())
}

fn expect_passed(what: &str, run: &Run) {
    assert!(run.answer().is_some(), "{what} should pass, but there was no answer: {}", run.stop);
}

fn expect_refused(what: &str, run: &Run) {
    assert!(run.answer().is_none(), "{what} should fail, but your hook let it pass");
}

const PLAIN: [&str; 2] = ["yes", "no"];

#[tokio::test]
async fn rule_1_a_line_has_the_passages_that_it_cites() {
    let model = Model::from_fn(|request| match request.messages.last() {
        Some(Message::Tool(..)) => Ok(Reply::text("Done.")),
        _ => Ok(Reply::call("search", "{}")),
    });
    let run = Agent::new(model, "", [search()]).run("Which port?").await.unwrap();
    for (line, pages) in [
        (GOOD, &["It listens on 27017."][..]),
        ("So [Ports] and [Logs].", &["It listens on 27017.", "Keep logs."]),
        ("Ports and Logs [Doors].", &[]),
    ] {
        expect_eq(&format!("pages_for({line:?})"), pages, super::pages_for(line, &run));
    }
}

#[tokio::test]
async fn rule_2_a_line_with_no_page_fails_without_a_request() {
    let (run, judged) = ask(&["It is open.\nIt is shut [Doors]."], PLAIN).await;
    expect_refused("an answer whose lines cite no page that was read", &run);
    expect_eq("requests to the judge", 0, judged.len());
}

#[tokio::test]
async fn rule_3_the_judge_gets_one_line_and_its_pages() {
    let (run, judged) = ask(&["The port is 27017 [Ports].\n \nSave them [Logs]."], PLAIN).await;
    expect_passed("a true answer with a blank line in it", &run);
    expect_eq("requests to the judge", 2, judged.len());
    for part in [GOOD, "It listens on 27017."] {
        expect_contains("the first request to the judge", part, &judged[0]);
    }
    // A real judge has to be told what to decide, and how to say it. This only looks for the word.
    let asks = judged[0].to_lowercase().contains("yes");
    assert!(asks, "the judge got the line and its pages, but was not asked to say yes or no");
    for part in ["Save them", "Keep logs", "Which port"] {
        expect_lacks("the first request to the judge", part, &judged[0]);
    }
}

#[tokio::test]
async fn rule_4_only_a_yes_passes() {
    expect_passed("a line to which the judge said \"Yes.\"", &ask(&[GOOD], ["Yes.", "no"]).await.0);
    for reply in ["I cannot say yes.", "Perhaps.", ""] {
        let (run, _) = ask(&[BAD], ["yes", reply]).await;
        expect_refused(&format!("a line to which the judge said {reply:?}"), &run);
    }
}

#[tokio::test]
async fn rule_5_the_model_is_told_which_lines_failed() {
    let (run, _) =
        ask(&["It is open.\nThe port is 27017 [Ports].\nThe port is 80 [Ports].", GOOD], PLAIN)
            .await;
    expect_passed("the corrected answer", &run);
    let note = run.messages.iter().find(|message| matches!(message, Message::Note(..)));
    let feedback =
        note.and_then(Message::text).expect("an answer with false lines was not sent back");
    let what = "the feedback (this only looks for words)";
    expect_contains(what, "It is open.", feedback);
    expect_contains(what, BAD, feedback);
    expect_lacks(what, GOOD, feedback);
}

#[tokio::test]
async fn rule_6_a_second_failure_ends_the_turn() {
    let (run, _) = ask(&[BAD, BAD, GOOD], PLAIN).await;
    expect_refused("a third answer, after two had failed", &run);
    expect_eq("how the turn ended", "blocked", run.stop.code());
}

#[tokio::test]
async fn at_work() {
    let (run, _) = ask(&[BAD, GOOD], PLAIN).await;
    print!("{}", agent_cli::transcript(&run.messages));
    expect_passed("the corrected answer", &run);
}
