//! Answers and pages as they are really written, and the one way in which their text is compared.

use agent_citations::{Problem, Ruling, mentions, mentions_outside_citations};
use agent_tools::Passage;
use testkit::proptest::{collection::vec, prelude::*, sample::select};

use crate::{GULLIBLE, Scripted, checked_by};

const BACKUPS: &str = "Backups are kept for 30 days, and cost 12,500 a year. Skipping one is unsafe \
    and non-compliant. You can't undo it. See [the restore guide](https://example.com/restoring) \
    first, and _never_ edit a <b>live</b> copy. Read [the rules][rules] twice.\n\n\
    > Test every\n> single restore.\n\nKeep 10 or 20 in a read-only café. 昨晚重启后恢复。";

fn pages() -> Vec<Passage> {
    [("Backups", BACKUPS), ("Restores", "It takes 4 hours."), ("Keys, Locks and Doors", "Lock it.")]
        .map(|(title, body)| Passage {
            title: title.into(),
            source: format!("{}.md", title.len()),
            body: body.into(),
        })
        .into()
}

/// The pages that the judge is shown for the last claim, in an answer that code has passed.
fn cited(answer: &str) -> Vec<String> {
    let ends = [GULLIBLE, Scripted(|_, sentences| Ruling::Supported(sentences.len() - 1))];
    let mut titles = Vec::from_iter(ends.iter().map(|judge| {
        let mut found = checked_by(judge, answer, &pages());
        assert_eq!(found.problems, [], "{answer}");
        found.claims.pop().and_then(|claim| claim.page).unwrap()
    }));
    titles.dedup();
    titles
}

#[test]
fn a_citation_may_have_a_label_or_name_several_pages() {
    for citation in [
        "【2†Backups】",
        "【4:0†Backups†L1-L3】",
        "[Source: Backups]",
        "[[Backups]]",
        "[**Backups**]",
    ] {
        assert_eq!(cited(&format!("30 days{citation}")), ["Backups"]);
    }
    for citation in [
        "[Backups, Restores]",
        "[Backups; Restores]",
        "[Backups and Restores]",
        "[Backups][Restores]",
    ] {
        assert_eq!(cited(&format!("30 days, 4 hours {citation}")), ["Backups", "Restores"]);
    }
    assert_eq!(cited("So [Keys, Locks and Doors, Backups]"), ["Backups", "Keys, Locks and Doors"]);
}

#[test]
fn markup_and_typography_change_nothing() {
    for answer in [
        "\"See the restore guide first, and never edit a live copy\"",
        "\"See [the restore guide](https://example.com/restoring) first\"",
        "See [the restore guide](https://example.com/restoring) or <https://example.com/restoring>",
        "\"Read the rules twice\"",
        "\"Test **every** single restore.\"",
        "“a read\u{2011}only cafe\u{301}”, “You can’t”, “重启”",
        "Write `keep![10, 20]`, `#[undo(live)]` or `edit(\"copy\")`",
        "```toml\n[restore]\ncopy = \"live\"\n```\n",
        "**1. Copy**\n\n**2. Check**",
        "### 1. Copy\n### 2) Check\n### Step 3: Stop",
        "1. Copy\n2. Check\n   1. Twice\n3. Stop\n- [x] Done",
        "12\u{202f}500, or 12\u{a0}500, or 12500, for ３０ days",
    ] {
        assert_eq!(cited(&format!("{answer} [Backups]")), ["Backups"]);
    }
}

#[test]
fn each_fault_is_named_and_nothing_else() {
    let quotation = |words: &str| Problem::Quotation(words.into());
    for (answer, problem) in [
        ("It is \"safe\" [Backups]", quotation("safe")),
        ("\"You can\" [Backups]", quotation("You can")),
        ("\"Backups are kept for 30 day\" [Backups]", quotation("Backups are kept for 30 day")),
        ("So [Backups, Quotas]", Problem::Citation("Quotas".into())),
        ("So [Backups, 64]", Problem::Citation("64".into())),
        ("So【2†Quotas】", Problem::Citation("2†Quotas".into())),
        ("For 30 days [Quotas].", Problem::Citation("Quotas".into())),
        ("https://example.com/rest [Backups]", Problem::Link("https://example.com/rest".into())),
    ] {
        assert_eq!(checked_by(&GULLIBLE, answer, &pages()).problems, [problem], "{answer}");
    }
}

#[test]
fn a_fact_is_whole_words_and_numbers() {
    for (fact, text, is_there) in [
        ("12500", "12,500", true),
        ("12,500", "12\u{202f}500", true),
        ("120000", "₹1,20,000", true),
        ("30 days", "**30** days", true),
        ("**30** days", "30\u{a0}days", true),
        ("read-only", "read\u{2011}only", true),
        ("--oplog", "Add `--oplog`.", true),
        ("__init__", "`__init__`", true),
        ("7", "It is 7.", true),
        ("27017", "localhost:27017", true),
        ("shard", "Use sharding", true),
        ("MongoDB", "MongoDB’s", true),
        ("500", "12,500", false),
        ("12", "12,500", false),
        ("7", "7.0", false),
        ("5", "It is -5", false),
        ("10", "M10", false),
        ("1", "1. Copy", false),
        ("> 5", "5", false),
        ("--oplog", "--oplogReplay", false),
        ("--oplog", "--oplog-replay", false),
        ("--oplog", "the oplog", false),
        ("read", "already readWrite", false),
        ("http", "https", false),
    ] {
        assert_eq!(mentions(text, fact), is_there, "{fact} in {text}");
        assert_eq!(mentions_outside_citations(text, fact), is_there, "{fact} in {text}");
    }
    assert!(!mentions_outside_citations("So【1†Backups】 [Backups]", "backups"));
    assert!(mentions_outside_citations("Use `#[derive(Debug)]` [Traits]", "derive(Debug)"));
}

/// Reading the page again for each quotation, as a plain loop would, takes hours here.
#[test]
fn thousands_of_quotations_in_one_sentence_are_checked() {
    let body: String = (0..2_000).map(|n| format!("Rule {n} holds. ")).collect();
    let answer: String = (0..2_000).map(|n| format!("\"rule {n} holds\" [Rules], ")).collect();
    let read = [Passage { title: "Rules".into(), source: "r".into(), body }];
    let found = checked_by(&GULLIBLE, &format!("{answer} \"rule 7 fails\""), &read);
    assert_eq!(found.problems, [Problem::Quotation("rule 7 fails".into())]);
}

fn markup() -> impl Strategy<Value = String> {
    let marks = &[
        "[",
        "]",
        "【",
        "】",
        "†",
        "\"",
        "“",
        "”",
        "`",
        "```",
        "*",
        "_",
        "\n",
        "\n\n",
        "\r",
        "\t",
        "> ",
        "- ",
        "1. ",
        "# ",
        "](",
        ")",
        "]:",
        "![",
        "<",
        ">",
        "<b>",
        "\\",
        "&#0;",
        ",",
        " and ",
        " ",
        "P",
        "[P]",
        "[ ]",
        "http://a",
        "12",
        "\u{202f}",
        "\u{301}",
        "\u{fdd0}",
        "İ",
        "固",
        "twenty-",
        "99999999999999999999999",
    ];
    let part = prop_oneof![9 => select(marks).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    vec(part, 0..24).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(testkit::seeded(300))]

    #[test]
    fn no_input_panics_the_check_or_hides_a_claim(answer in markup(), title in markup(), body in markup()) {
        mentions(&answer, &title);
        let read = [title, "P".into()].map(|title| Passage { title, source: "s".into(), body: body.clone() });
        let found = checked_by(&Scripted(|_, _| Ruling::NotFound), &format!("{answer} and zebras glow."), &read);
        prop_assert!(found.verdict().is_err(), "no markup hides a claim from the judge: {found:?}");
    }
}
