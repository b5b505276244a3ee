//! Splits plain text into sentences.

use std::sync::LazyLock;

use regex::Regex;

static END: LazyLock<Regex> = LazyLock::new(|| {
    // The last is the end of a table's row.
    Regex::new(r#"[.!?]["'”’)]*\s+|[。！？]\s*|\|[ \t]*\n"#).expect("the pattern is valid")
});
/// Initials, `U.S.`, `a.m.` and titles, whose full stop seldom ends a sentence.
static SHORTENED: LazyLock<Regex> = LazyLock::new(|| {
    let titles =
        "Mr|Mrs|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|Gen|Gov|Sen|Rev|Lt|Col|Co|Fig|Rs|vs?|cf|ca?|approx";
    Regex::new(&format!(r#"(?:^|[\s("“])(?:\p{{Lu}}|(?:\p{{L}}\.)+\p{{L}}|{titles})$"#))
        .expect("the pattern is valid")
});

/// The sentences of one paragraph, each on one line. Where in doubt it does not split: a judge can
/// read two sentences together, but not half of one.
pub(crate) fn split(paragraph: &str) -> Vec<String> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for end in END.find_iter(paragraph) {
        let (before, after) = (&paragraph[start..end.start()], &paragraph[end.end()..]);
        let is_numbered = before.ends_with("No") && after.starts_with(char::is_numeric);
        let is_shortened =
            end.as_str().starts_with('.') && (is_numbered || SHORTENED.is_match(before));
        let is_quoted = before.matches(['"', '“', '”']).count() % 2 == 1
            && !end.as_str().contains(['"', '”'])
            && after.contains(['"', '”']);
        if !is_shortened && !is_quoted && !after.starts_with(char::is_lowercase) {
            sentences.push(on_one_line(&paragraph[start..end.end()]));
            start = end.end();
        }
    }
    sentences.push(on_one_line(&paragraph[start..]));
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

/// A space that does not break is kept, since it may stand inside a number.
pub(crate) fn on_one_line(text: &str) -> String {
    text.trim().split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}
