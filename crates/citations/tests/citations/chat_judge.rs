//! A chat model as the judge: what it is sent, and which of its replies count.

use std::sync::{Arc, Mutex};

use agent_citations::{
    Checked, Citations, Findings, Fit, MustSearch, Problem, Verdict, Verdict::*, Verified,
};
use agent_loop::{Agent, Finish, Message, Model, Reply};
use agent_tools::{Output, Passage, tool};
use serde_json::json;

use crate::{checked_by, page};

type Sent = Arc<Mutex<Vec<String>>>;

fn pages() -> Vec<Passage> {
    vec![
        page(
            "Plans",
            "Export is not on the free plan.\n\n| Plan | Users |\n|---|---|\n| Pro | 250 |",
        ),
        page("Prices", "Pro costs 8 a month."),
    ]
}

/// A judge that gives these replies in turn, and then the last for ever. `…` ends one that is cut.
fn judge(replies: &[&str]) -> (Model, Sent) {
    let (replies, sent) =
        (Vec::from_iter(replies.iter().map(|it| it.to_string())), Sent::default());
    let log = sent.clone();
    let model = Model::from_fn(move |request| {
        let [Message::System(_), _, _, Message::User(task)] = request.messages else { panic!() };
        let mut log = log.lock().unwrap();
        log.push(task.clone());
        let text = &replies[log.len().min(replies.len()) - 1];
        let mut reply = Reply::text(text.trim_end_matches('…'));
        reply.finish = if text.ends_with('…') { Finish::CutOff } else { Finish::Done };
        Ok(reply)
    });
    (model, sent)
}

/// Search.
#[tool]
fn search() -> Output {
    pages().into()
}

/// An agent that searches, and then gives `answer` however often it is asked.
fn agent(answer: &'static str, judge: Model) -> Agent {
    let model = Model::from_fn(move |request| match request.messages.last() {
        Some(Message::User(text)) if text.ends_with('?') => Ok(Reply::call("search", "{}")),
        _ => Ok(Reply::text(answer)),
    });
    let check = Citations::new(judge).with_search(MustSearch::with("search", |_| json!({})));
    Agent::new(model, "Secret.", [search()]).with_hook(check)
}

async fn ask(answer: &'static str, replies: &[&str]) -> (Findings, Vec<String>) {
    let (judge, sent) = judge(replies);
    let checked = Checked::from(agent(answer, judge).run("What of Pro?").await.unwrap());
    (checked.findings.unwrap(), sent.lock().unwrap().clone())
}

#[tokio::test]
async fn one_request_has_the_pages_the_question_and_every_part_as_quoted_data() {
    let answer = "**Is export free?** No [Plans].\n\n| Plan | Users |\n|--|--|\n| Pro | 250 |\n\n\
        It has:\n\n1. \"Export\"\n\n```\nparcels[index]\n```\nAsk me more!";
    let reply = "1: no_claim\n2: supported S1\n3: no_claim\n4: supported S3\n5: no_claim\n\
        6: supported S1\n7: supported S1 S4\n8: no_claim\nfit: full";
    let (found, sent) = ask(answer, &[reply]).await;
    let expected = r#"Page "Plans"
S1 "Export is not on the free plan."
S2 "Plan; Users"
S3 "Plan: Pro; Users: 250"
Page "Prices"
S4 "Pro costs 8 a month."

Question: "What of Pro?"

Answer:
1: "**Is export free?**"
2: "No [Plans]."
3: "| Plan | Users |\n|--|--|"
4: "| Pro | 250 |"
5: "It has:"
6: "1. \"Export\""
7: "```\nparcels[index]\n```"
8: "Ask me more!"

Give only these lines: 1, 2, 3, 4, 5, 6, 7, 8, fit."#;
    assert_eq!(sent, [expected]);
    let texts = Vec::from_iter(found.claims.iter().map(|claim| claim.text.as_str()));
    assert_eq!(texts, ["No.", "Plan: Pro; Users: 250", "\"Export\"", "parcels[index]"]);
    assert!(matches!(found.verdict(), Ok(Verified::Cited(pages)) if pages.len() == 2));
}

#[test]
fn only_a_whole_clear_verdict_counts() {
    let verdict = |reply: &str| -> Verdict {
        let found = checked_by(&judge(&[reply]).0, "Pro has 250 users.", &pages());
        found.claims.first().map_or(NoClaim, |claim| claim.verdict)
    };
    for (reply, expected) in [
        ("1: supported S3", Supported),
        ("<think>1: not_found</think>- Part 1: **Supported** (S3, S1).", Supported),
        ("The row says so.\n\n```\n1. supported 3\n```", Supported),
        ("1: supported S3\nfit: full", Supported),
        ("1: supported S3\nfit: fu…", Supported),
        ("1: contradicted S3, which says otherwise", Contradicted),
        ("1: Not found. No page has it.", NotFound),
        ("1: contradicted", NotFound),
        ("1: no_claim", NoClaim),
        ("1: supported by S3 and S1", Supported),
        ("1: Claims 250. S3 says 250 users => supported S3", Supported),
        ("1: Supported S3 at first sight => supported S3, or rather => not_found", NotFound),
        ("1: Supported by S3, which says 250", NotJudged),
        ("1: supported S3, at first sight. Final answer: no", NotJudged),
        ("1: supported S3\nOn second thoughts, no.", NotJudged),
        ("1: supported S3\n1: contradicted S1", NotJudged),
        ("1: supported S3…", NotJudged),
        ("1: supported", NotJudged),
        ("1: supported S5", NotJudged),
        ("1: supported S0", NotJudged),
        ("2: supported S3", NotJudged),
        ("1: not supported S3", NotJudged),
        ("**Yes** - 250 users, in sentence 2", NotJudged),
        ("", NotJudged),
    ] {
        assert_eq!(verdict(reply), expected, "{reply}");
    }
}

#[tokio::test]
async fn what_is_unclear_is_asked_for_once_more_and_nothing_else_is() {
    let answer = "Pro has 250 users. Pro costs 8.";
    let replies = ["1: supported S3\n2: maybe", "1: not_found\n2: supported S4\nfit: full"];
    let (found, sent) = ask(answer, &replies).await;
    assert!(sent[1].ends_with("Give only these lines: 2, fit."), "{sent:?}");
    assert_eq!((found.problems, sent.len()), (vec![], 2));

    let (found, sent) = ask(answer, &["Yes."]).await;
    assert!(matches!((&found.problems[..], sent.len()), ([Problem::JudgeFailed(_)], 2)));
    // The model repeats an answer that failed.
    let (found, sent) = ask(answer, &["1: supported S3\n2: not_found\nfit: full"]).await;
    assert_eq!((found.problems.len(), sent.len()), (1, 1));
}

#[tokio::test]
async fn verified_needs_an_answer_to_the_question_or_an_honest_admission() {
    let elsewhere = Problem::Elsewhere { claim: "Pro costs 8.".into(), page: "Prices".into() };
    for (answer, reply, is_verified, problem) in [
        ("Pro costs 8.", "1: supported S4\nfit: unrelated", false, Some(Problem::Unrelated)),
        ("Pro costs 8 [Plans].", "1: supported S4\nfit: full", false, Some(elsewhere)),
        ("Cuesta 8. No dicen más.", "1: supported S4\n2: no_claim\nfit: partial", true, None),
        ("No lo dicen, ni \"peso\".", "1: no_claim\nfit: admits", true, None),
        ("No lo dicen.", "1: no_claim\nfit: missed", false, Some(Problem::GaveUp)),
        ("Hola!", "1: no_claim\nfit: unrelated", false, None),
    ] {
        let (found, _) = ask(answer, &[reply]).await;
        assert_eq!(found.to_json()["verified"], is_verified, "{answer}");
        assert_eq!(found.problems, Vec::from_iter(problem), "{answer}");
        assert_eq!(found.admits, found.fit == Fit::Admits);
    }
}

#[tokio::test]
async fn a_follow_up_is_judged_with_the_turn_before_it() {
    let (judge, sent) = judge(&["1: supported S4\nfit: full"]);
    let agent = agent("8 [Prices].", judge);
    let mut run = agent.run("What of Pro?").await.unwrap();
    agent.say(&mut run, "And?").await.unwrap();
    assert!(sent.lock().unwrap()[1].contains(r#"Said earlier: "What of Pro?\n8 [Prices].""#));
}

#[test]
fn a_request_that_is_too_big_is_sent_again_with_fewer_sentences() {
    let server = testkit::Server::answering(|request| match request.body.to_string().len() {
        ..20_000 => testkit::chat::answer("1: supported S78"),
        _ => testkit::Reply::status(413, "too large"),
    });
    let judge = Model::at(&agent_tools::http::Http::live(), server.url(), "any");
    let body: String = (0..2_000).map(|n| format!("Rule {n} holds for ever. ")).collect();
    assert_eq!(checked_by(&judge, "Rule 77 holds.", &[page("Rules", &body)]).problems, []);
}

#[test]
fn of_long_pages_it_reads_what_fits_its_window_with_the_nearest_sentences_among_them() {
    let body: String = (0..2_000).map(|n| format!("Rule {n} holds for ever. ")).collect();
    for (window, most) in [(1_000_000, 36_000), (4_096, 9_000)] {
        let (judge, sent) = judge(&["1: supported S78\n2: supported S1001"]);
        let judge = judge.with_context_tokens(window);
        let found = checked_by(&judge, "Rule 77 holds. Rule 1000 holds.", &[page("Rules", &body)]);
        assert_eq!(found.claims[0].sentence.as_deref(), Some("Rule 77 holds for ever."));
        assert!(matches!(&sent.lock().unwrap()[..], [task] if task.len() < most));
    }
}
