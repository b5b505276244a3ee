//! How an entailment model's chances become a verdict.

use std::convert::Infallible;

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
