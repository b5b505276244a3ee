//! When the text to replace is not in a file, finds what the model probably meant.

use std::collections::{HashMap, HashSet};

use similar::DiffTag;

use crate::text::differ;

const MAX_LINES: usize = 200;
const MAX_SHOWN_BYTES: usize = 1_500;

/// The lines of `text` that are most like `wanted`, and the first character that differs.
pub fn nearest(text: &str, wanted: &str) -> String {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let Some(first) = likeliest_start(&lines, wanted) else {
        return "Copy it exactly, without the line numbers.".into();
    };
    let near: String = lines[first..].iter().take(wanted.lines().count()).copied().collect();
    let shown = &near[..near.floor_char_boundary(MAX_SHOWN_BYTES)];
    let difference = first_difference(wanted, &near).unwrap_or_default();
    format!("{difference}The nearest text starts at line {}:\n{shown}", first + 1)
}

/// Each three characters that a line shares with a wanted line are a vote for where the text starts.
fn likeliest_start(lines: &[&str], wanted: &str) -> Option<usize> {
    let mut places = HashMap::<_, Vec<_>>::new();
    for (offset, line) in wanted.lines().take(MAX_LINES).enumerate() {
        triples(line).into_iter().for_each(|it| places.entry(it).or_default().push(offset));
    }
    let mut votes = vec![0; lines.len()];
    for (index, line) in lines.iter().enumerate() {
        let offsets = triples(line).into_iter().filter_map(|it| places.get(&it)).flatten();
        offsets.filter_map(|&offset| index.checked_sub(offset)).for_each(|it| votes[it] += 1);
    }
    let possible: usize = places.values().map(Vec::len).sum();
    let (start, &most) = votes.iter().enumerate().rev().max_by_key(|&(_, votes)| votes)?;
    (3 * most > possible).then_some(start)
}

/// Spaces and quotation marks are what a model most often gets wrong, so they do not count.
fn triples(line: &str) -> HashSet<[char; 3]> {
    let telling = line.chars().filter(|c| !c.is_whitespace() && !"'\"‘’“”".contains(*c));
    let letters: Vec<_> = telling.collect();
    letters.windows(3).map(|it| [it[0], it[1], it[2]]).collect()
}

fn first_difference(wanted: &str, near: &str) -> Option<String> {
    let diff = differ().diff_chars(wanted, near);
    // The wanted text may start in the middle of a line.
    let mut steps = diff.ops().iter().map(|step| step.as_tag_tuple());
    let (tag, old, new) = steps.find(|(tag, old, _)| *tag != DiffTag::Equal && old.end > 0)?;
    let is_lead_in = tag == DiffTag::Replace && old.start == 0;
    let at = if is_lead_in { new.end.saturating_sub(old.len()) } else { new.start };
    let show = |c: char| format!("{c:?} (U+{:04X})", u32::from(c));
    let (wrote, has) = (wanted.chars().nth(old.start)?, near.chars().nth(at)?);
    (wrote != has).then(|| format!("Where you wrote {}, the file has {}. ", show(wrote), show(has)))
}
