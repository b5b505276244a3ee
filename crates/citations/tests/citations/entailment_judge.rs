//! How an entailment model's chances become a verdict.

use std::{
    convert::Infallible,
    sync::{Condvar, Mutex},
    time::Duration,
};

use agent_citations::{EntailmentJudge, Verdict, judge_claim};

use crate::{checked_by, page};

const PAGE: &str = "Check them weekly. Pump tyres to 6 bar.";

fn ruled(judge: &dyn agent_citations::Judge) -> (Verdict, Option<String>) {
    let claim = checked_by(judge, "Pump them to six bar.", &[page("Tyres", PAGE)]).claims.remove(0);
    (claim.verdict, claim.sentence)
}

#[test]
fn an_entailment_model_rules_on_the_sentences_together_and_is_then_asked_which_one_decides() {
    for (chances, verdict) in [
        ([0.95, 0.05, 0.0], Verdict::Supported),
        ([0.8, 0.2, 0.0], Verdict::NotFound),
        ([0.0, 0.1, 0.9], Verdict::Contradicted),
        ([0.1, 0.8, 0.1], Verdict::NotFound),
        ([f32::NAN; 3], Verdict::NotFound),
    ] {
        let judge = EntailmentJudge::new(move |text: &str, _: &str| {
            Ok::<_, Infallible>(if text.contains("weekly") { chances } else { [0.0, 1.0, 0.0] })
        });
        let sentence = (verdict != Verdict::NotFound).then(|| "Check them weekly.".into());
        assert_eq!(ruled(&judge), (verdict, sentence));
    }
    assert_eq!(ruled(&EntailmentJudge::new(|_, _| Err("broken"))), (Verdict::NotJudged, None));
}

#[tokio::test]
async fn an_entailment_model_is_not_trusted_on_a_bare_name() {
    let sure = EntailmentJudge::new(|_, _| Ok::<_, Infallible>([1.0, 0.0, 0.0]));
    for (claim, passes) in [("Who? Ann Lee.", false), ("Who? Ann did.", true), ("So? Yes.", true)] {
        let found = judge_claim(claim, &[page("Tyres", PAGE)], &sure).await.unwrap();
        assert_eq!(found.verdict == Verdict::Supported, passes, "{claim}");
    }
}

#[test]
fn an_answers_claims_are_read_together_and_each_gets_its_own_verdict() {
    let (started, one_more) = (Mutex::new(0), Condvar::new());
    let judge = EntailmentJudge::new(move |_: &str, claim: &str| {
        *started.lock().unwrap() += 1;
        one_more.notify_all();
        let patience = Duration::from_secs(60);
        let wait = one_more.wait_timeout_while(started.lock().unwrap(), patience, |it| *it < 2);
        if wait.unwrap().1.timed_out() {
            return Err("the claim was read alone");
        }
        Ok(if claim.contains("weekly") { [1.0, 0.0, 0.0] } else { [0.0, 0.0, 1.0] })
    });
    let answer = "Pump the tyres to 2 bar. Check the tyres once weekly.";
    let claims = checked_by(&judge, answer, &[page("Tyres", PAGE)]).claims;
    let verdicts = Vec::from_iter(claims.iter().map(|claim| claim.verdict));
    assert_eq!(verdicts, [Verdict::Contradicted, Verdict::Supported]);
}
