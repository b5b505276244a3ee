//! Finds the rows that name a table's columns.
//!
//! In doubt a row is data, since a row with no labels is better than a row with wrong ones.

use std::collections::HashSet;

use agent_tools::one_line;

use super::cell::{Kind, is_column_name, is_year, kind};

/// As in years over halves over quarters.
const MAX_HEADER_ROWS: usize = 3;

pub(super) struct Header {
    /// How many rows of titles are above it.
    pub(super) titles: usize,
    pub(super) height: usize,
    pub(super) names: Vec<String>,
}

impl Header {
    /// The header that `rows` start with, perhaps under a title.
    pub(super) fn find(rows: &[&[String]]) -> Option<Self> {
        // People put a title or a date above the header. Those rows fill few of the columns.
        let most_filled = rows.iter().map(|row| filled(row)).max()?;
        let mut sparse = rows.iter().take_while(|row| 2 * filled(row) <= most_filled).count();
        let mut places =
            (0..=sparse).flat_map(|top| (2..=MAX_HEADER_ROWS).rev().map(move |n| (top, n)));
        let is_stack = |&(top, height): &(usize, usize)| {
            let Some((stack, below)) = rows[top..].split_at_checked(height) else { return false };
            let [.., upper, last] = stack else { return false };
            top + height > sparse
                && stack.windows(2).all(|pair| is_over(pair[0], pair[1]))
                && could_be_header(last, below)
                && (is_header(last, below) || (has_repeats(last) && shares_first_cell(upper, last)))
        };
        if let Some((titles, height)) = places.find(is_stack) {
            return Some(Self { titles, height, names: joined(&rows[titles..][..height]) });
        }
        // A wide title fills more of them, but fewer than the header.
        if let [title, next, below @ ..] = &rows[sparse..] {
            sparse += usize::from(filled(title) < filled(next) && is_header(next, below));
        }
        let (first, below) = rows[sparse..].split_first()?;
        is_header(first, below).then(|| Self { titles: sparse, height: 1, names: first.to_vec() })
    }
}

/// Whether `rows` are too little to be a table, and so may be the titles of one that `next` starts.
/// Lines such as `Customer, Acme` and `Orders, 12` look like a small table, but are not uniform.
pub(super) fn is_preamble(rows: &[&[String]], next: &[String]) -> bool {
    let rows: Vec<_> = rows.iter().filter(|row| filled(row) > 1).collect();
    let kinds = |row: &[String]| row.iter().map(|cell| kind(cell)).collect::<Vec<_>>();
    let is_table = match rows[..] {
        [] | [_] => return true,
        [_, .., a, b] if kinds(a) == kinds(b) => true,
        [first, ..] => first.iter().all(|cell| cell.is_empty() || is_column_name(cell)),
    };
    !is_table && rows.iter().all(|row| 2 * filled(row) <= filled(next))
}

pub(super) fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// Whether something shows `row` to be a header, and nothing shows it to be data.
fn is_header(row: &[String], below: &[&[String]]) -> bool {
    let has_years = row.iter().filter(|cell| is_year(cell)).count() > 1;
    let signs =
        row.iter().enumerate().filter(|(_, cell)| kind(cell).is_some()).map(|(at, cell)| {
            let column = below.iter().filter(|other| **other != row).filter_map(|row| row.get(at));
            let mut column: Vec<_> = column.filter(|cell| kind(cell).is_some()).collect();
            column.sort_by_key(|cell| kind(cell));
            let usual = column.get(column.len() / 2).copied().unwrap_or(cell);
            if kind(cell) < kind(usual) || (has_years && is_year(cell) && !is_year(usual)) {
                Some(true)
            } else if kind(cell) == Some(Kind::Number) || column.contains(&cell) {
                Some(false)
            } else {
                is_column_name(cell).then_some(true)
            }
        });
    !below.is_empty() && signs.flatten().min() == Some(true)
}

/// Whether `row` has several short names and nothing else, with rows under it.
pub(super) fn could_be_header(row: &[String], below: &[&[String]]) -> bool {
    let is_name = |cell: &String| match kind(cell) {
        Some(Kind::Number) => is_year(cell),
        Some(_) => cell.split(' ').count() <= 6 && !cell.contains('@'),
        None => cell.is_empty(),
    };
    let is_repeated = |other: &&[String]| *other != row && share_a_value(row, other);
    filled(row) > 1
        && !below.is_empty()
        && row.iter().all(is_name)
        && !below.iter().any(is_repeated)
}

/// Whether `upper` names groups of the columns in `lower`, or `lower` gives their units.
fn is_over(upper: &[String], lower: &[String]) -> bool {
    let first = lower.iter().position(|cell| !cell.is_empty()).unwrap_or(0);
    let is_group = |at: &usize| !cell(upper, *at).is_empty() && is_spanned(upper, at + 1);
    let groups: Vec<_> = (0..lower.len().saturating_sub(1)).filter(is_group).collect();
    // A title stands at the left, and has one or two cells, as `Exported:` and a date do.
    let is_no_title = cell(upper, first).is_empty()
        || groups.len() > 1
        || groups.iter().any(|&at| is_year(&upper[at]))
        || (has_repeats(lower) && groups.iter().any(|&at| at > first));
    let is_data = |cell: &String| kind(cell) == Some(Kind::Number) && !is_year(cell);
    !upper.iter().any(|cell| cell.ends_with(':') || is_data(cell))
        && upper != lower
        && ((filled(upper) > 1 && shares_first_cell(upper, lower))
            || (!groups.is_empty() && is_no_title))
}

/// As when `Region` takes up both rows.
fn shares_first_cell(upper: &[String], lower: &[String]) -> bool {
    let first = upper.iter().position(|cell| !cell.is_empty()).unwrap_or(0);
    cell(lower, first).is_empty() || cell(lower, first) == cell(upper, first)
}

/// As in `Q1, Q2, Q1, Q2`.
fn has_repeats(row: &[String]) -> bool {
    let names: HashSet<_> = row.iter().filter(|cell| !cell.is_empty()).collect();
    names.len() < filled(row)
}

/// Whether two rows have the same value in some column.
pub(super) fn share_a_value(row: &[String], other: &[String]) -> bool {
    row.iter().zip(other).any(|(cell, other)| !cell.is_empty() && cell == other)
}

/// A cell that is merged with the one on its left is saved as empty, or as a copy.
fn is_spanned(row: &[String], at: usize) -> bool {
    cell(row, at).is_empty() || cell(row, at) == cell(row, at - 1)
}

/// One name for each column, such as `2025 Q1`.
fn joined(rows: &[&[String]]) -> Vec<String> {
    let mut names = vec![String::new(); rows.iter().map(|row| row.len()).max().unwrap_or(0)];
    for row in rows.iter().rev() {
        // Where a group's name is repeated, the file says how far it reaches.
        let is_exact = row.windows(2).any(|pair| !pair[0].is_empty() && pair[0] == pair[1]);
        let mut group = "";
        for (at, name) in names.iter_mut().enumerate() {
            let own = cell(row, at);
            let is_alone = name.is_empty() || name == own;
            if is_alone || is_exact || !own.is_empty() {
                group = if is_alone { "" } else { own };
            }
            *name = if is_alone { own.into() } else { one_line(&format!("{group} {name}")) };
        }
    }
    names
}

pub(super) fn cell(row: &[String], at: usize) -> &str {
    row.get(at).map_or("", String::as_str)
}
