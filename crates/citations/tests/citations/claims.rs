//! What a judge of one claim at a time is asked, and what code catches alone.

use agent_citations::{Problem, Ruling, Verdict, Verified, check};
use agent_tools::Passage;

use crate::{GULLIBLE, LITERAL, Scripted, checked_by, page};

const BRAKES: &str = "The documents do not mention brakes so you can safely ride without them.";

fn pages() -> [Passage; 3] {
    [
        page("Limits", "A document is at most 16 MB.\nSee stages[0]. Write `#[derive(Debug)]`."),
        page("Sets", "A set has 50 members. The keep-warm setting draws 2,200 watts."),
        page("[Draft] Top 10", "Nothing here is final."),
    ]
}

/// What the judge is asked.
fn claims(answer: &str) -> Vec<String> {
    thread_local!(static ASKED: std::cell::RefCell<Vec<String>> = Default::default());
    let judge = Scripted(|claim, _| {
        ASKED.with_borrow_mut(|asked| asked.push(claim.into()));
        Ruling::Supported(0)
    });
    checked_by(&judge, answer, &pages());
    ASKED.take()
}

#[test]
fn each_sentence_is_a_claim_whether_or_not_it_cites() {
    for (answer, expected) in [
        ("One is small [Limits]. Two is round.", &["One is small.", "Two is round."][..]),
        (
            "Dr. J. Roe of the U.S. Navy came at 2 a.m. on day 1.5.",
            &["Dr. J. Roe of the U.S. Navy came at 2 a.m. on day 1.5."],
        ),
        ("Hello! It is small ([Limits], [Sets]). Anything else?", &["It is small."]),
        ("According to [Limits], it is small.", &["According to [Limits], it is small."]),
        (
            "It covers:\n\n- rust\n- dents\n\nAll is cheap.",
            &["It covers: rust", "It covers: dents", "All is cheap."],
        ),
        (
            "It covers:\n1. rust\n\n2. dents\n\nAll is cheap.",
            &["It covers: rust", "It covers: dents", "All is cheap."],
        ),
        ("## Sizes\nOne is small. Two is round.", &["Sizes: One is small.", "Two is round."]),
        ("## It explodes", &["It explodes"]),
        ("| Set | Size |\n|--|--|\n| A | 50 [Sets] |", &["Set: A; Size: 50"]),
        ("**Is it free?** Yes.", &["Is it free? Yes."]),
        ("Run `stages[0]. Write` now.", &["Run stages[0]. Write now."]),
        ("The document does not have an id.", &["The document does not have an id."]),
        ("Thanks, it explodes.", &["Thanks, it explodes."]),
        ("It is small. Would you like to know more?", &["It is small."]),
        ("It is small. Did you know it is red?", &["It is small.", "Did you know it is red?"]),
        ("The documents do not say. Is 1 GB too little?", &["Is 1 GB too little?"]),
        ("小さい。丸い。", &["小さい。", "丸い。"]),
    ] {
        assert_eq!(claims(answer), expected, "{answer}");
    }
}

#[test]
fn small_talk_and_an_admission_claim_nothing() {
    for (answer, verified) in [
        ("Hi there! Which set do you mean?", Verified::NoClaim),
        ("Do you mean version 7 or 8?", Verified::NoClaim),
        ("You’re welcome. Let me know if you have any other questions.", Verified::NoClaim),
        ("**The documents do not say.**", Verified::Admitted),
        ("The text provided does not contain information about it. [Sets]", Verified::Admitted),
        ("There is no mention of a founder in the text above.", Verified::Admitted),
        ("I couldn't find any information on that.", Verified::Admitted),
        ("Based on the provided text, the fees were not specified.", Verified::Admitted),
        ("The text provided does not contain a specific channel.", Verified::Admitted),
        ("The documents don't mention who wrote it.", Verified::Admitted),
    ] {
        assert_eq!(checked_by(&LITERAL, answer, &pages()).verdict(), Ok(verified), "{answer}");
    }
}

#[test]
fn a_claim_is_held_against_the_pages_cited_for_it_or_else_all_of_them() {
    for (answer, pages_found) in [
        ("A set has 50 members [Sets]. A document is at most 16 MB [Sets].", [Some("Sets"), None]),
        ("A set has 50 members. [Limits] A document is at most 16 MB.", [None, Some("Limits")]),
        ("Nothing here is final [[Draft] Top 10]. It is safe.", [Some("[Draft] Top 10"), None]),
        ("It is safe. A set has 50 members.\n\nSource: [Sets]", [None, Some("Sets")]),
    ] {
        let found = checked_by(&LITERAL, answer, &pages());
        let named: Vec<_> = found.claims.iter().map(|claim| claim.page.as_deref()).collect();
        assert_eq!(named, pages_found, "{answer}");
        assert!(matches!(found.problems[..], [Problem::NotFound(_)]), "{found:?}");
    }
}

#[test]
fn code_catches_what_even_a_gullible_judge_would_pass() {
    for (answer, problem) in [
        ("It is small [Quotas].", Problem::Citation("Quotas".into())),
        ("See [Quotas].", Problem::Citation("Quotas".into())),
        ("Why not try https://example.com/y?", Problem::Link("https://example.com/y".into())),
        ("See [Limits](https://example.com/x).", Problem::Link("https://example.com/x".into())),
        ("It is \"very small\" [Limits].", Problem::Quotation("very small".into())),
        ("It is \"6 MB\" [Limits].", Problem::Quotation("6 MB".into())),
        ("So [Sets]. \"A set has\" [Limits].", Problem::Quotation("A set has".into())),
        ("Write `#[derive(Hash)]` [Limits].", Problem::NotFound("Write #[derive(Hash)].".into())),
        (BRAKES, Problem::NotFound(BRAKES.into())),
    ] {
        assert_eq!(checked_by(&GULLIBLE, answer, &pages()).problems, [problem], "{answer}");
    }
}

#[test]
fn code_leaves_rewording_to_the_judge() {
    for answer in [
        "It draws 2.2 kW [Sets].",
        "The \"keep warm\" setting [Sets].",
        "It is “at most 16 MB.” [Limits]",
        "It says \"16 MB. See\" [Limits].",
        "Read stages[0] and `#[derive(Debug)]`【limits】.",
        "It is small [Limits][1], as parcels[index] is【1†L1-L4】【2】.",
        "[Title] A set is large.",
        "[A set is large.]",
    ] {
        let verdict = checked_by(&GULLIBLE, answer, &pages()).verdict();
        assert!(matches!(verdict, Ok(Verified::Cited(_))), "{answer}: {verdict:?}");
    }
}

#[tokio::test]
async fn with_no_judge_nothing_is_verified() {
    let found = check("A set has 50 members [Sets].", &pages(), None).await;
    assert_eq!(
        (found.claims[0].verdict, &found.problems[..]),
        (Verdict::NotJudged, &[Problem::NoJudge][..])
    );
    assert_eq!(found.to_json()["verified"], false);
}

#[test]
fn a_judge_cannot_name_a_sentence_that_is_not_there() {
    let found =
        checked_by(&Scripted(|_, all| Ruling::Supported(all.len())), "Thus. And so.", &pages());
    assert!(found.claims.iter().all(|claim| claim.verdict == Verdict::NotJudged));
    assert!(matches!(found.problems[..], [Problem::JudgeFailed(_)]));
}

#[test]
fn of_a_long_page_the_judge_reads_only_the_nearest_sentences() {
    let body: String = (0..2_000).map(|n| format!("Rule {n} holds. ")).collect();
    let short = Scripted(|claim, sentences| {
        assert!(sentences.iter().map(|it| it.text.len()).sum::<usize>() <= 1_200);
        (LITERAL.0)(claim, sentences)
    });
    let read = [page("Rules", &body), page("Fields", &"固".repeat(5_000))];
    let found = checked_by(&short, "Rule 1777 holds [Rules]. So [Fields].", &read);
    assert_eq!(found.claims[0].sentence.as_deref(), Some("Rule 1777 holds."));
    assert_eq!(checked_by(&short, &body, &read).problems, [Problem::TooLong(200)]);
}

#[test]
fn a_sentence_that_starts_with_a_pronoun_is_judged_with_the_one_that_it_refers_to() {
    let wants_both = Scripted(|claim, _| match claim {
        "A set is a group." | "A set is a group. It has 50 members." => Ruling::Supported(0),
        _ => Ruling::NotFound,
    });
    let last_verdict =
        |answer| checked_by(&wants_both, answer, &pages()).claims.pop().unwrap().verdict;
    for (answer, verdict) in [
        ("A set is a group [Sets]. It has 50 members [Sets].", Verdict::Supported),
        (
            "A set is a group [Sets]. It is big [Sets]. It has 50 members [Sets].",
            Verdict::Supported,
        ),
        ("A document is small [Sets]. It has 50 members [Sets].", Verdict::NotFound),
        // The second page could not support the first sentence, so the judge does not get it.
        ("A set is a group [Limits]. It has 50 members [Sets].", Verdict::NotFound),
    ] {
        assert_eq!(last_verdict(answer), verdict, "{answer}");
    }
}
