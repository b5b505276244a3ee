//! [`Columns`]: what a table's rows have held so far, which tells where the table ends.

use super::{
    cell::{Kind, is_column_name, is_year, kind},
    header::{Header, cell, could_be_header, filled, share_a_value},
};

/// A column of numbers may hold a few words too, such as `ask` among prices, but not this many.
const MANY_WORDS: usize = 8;

#[derive(Default)]
pub(super) struct Columns {
    /// Empty if the table has no header.
    pub(super) names: Vec<String>,
    held: Vec<Held>,
    last_row: Vec<String>,
}

#[derive(Default, Clone)]
struct Held {
    /// The first few different texts.
    words: Vec<String>,
    number: bool,
    nothing: bool,
}

impl Held {
    fn has(&self, word: &str) -> bool {
        self.words.iter().any(|known| known == word)
    }
}

/// What some rows are to the table above them.
pub(super) enum Next {
    MoreRows,
    Table(Header),
    /// They may be another table, but nothing shows which row is its header.
    Unclear,
}

impl Columns {
    pub(super) fn named(names: Vec<String>) -> Self {
        Self { names, ..Self::default() }
    }

    pub(super) fn note(&mut self, row: Vec<String>) {
        self.held.resize(self.held.len().max(row.len()), Held::default());
        for (at, held) in self.held.iter_mut().enumerate() {
            let value = cell(&row, at);
            match kind(value) {
                Some(Kind::Number) => held.number = true,
                Some(_) if held.words.len() == MANY_WORDS || held.has(value) => {}
                Some(_) => held.words.push(value.into()),
                None => held.nothing = true,
            }
        }
        self.last_row = row;
    }

    pub(super) fn next(&self, rows: &[&[String]]) -> Next {
        let header = Header::find(rows);
        // The first header needs less proof, since no other table can claim its row.
        let is_clear = |it: &Header| {
            let (last, below) = (rows[it.titles + it.height - 1], &rows[it.titles + it.height..]);
            let is_first = self.names.is_empty() && 2 * filled(&self.last_row) <= filled(last);
            is_first || (could_be_header(last, below) && !self.repeats(last))
        };
        if let Some(header) = header.filter(is_clear) {
            return Next::Table(header);
        }
        let rows: Vec<_> = rows.iter().copied().filter(|row| filled(row) > 1).collect();
        let Some((first, below)) = rows.split_first() else { return Next::MoreRows };
        let is_more =
            self.goes_on(first) || (self.fits(&rows) && !self.may_be_header(first, below));
        if is_more { Next::MoreRows } else { Next::Unclear }
    }

    /// Whether `row`, with no empty row above it, is odd enough to look for a header there.
    pub(super) fn is_odd(&self, row: &[String]) -> bool {
        let is_title = filled(row) == 1 && filled(&self.last_row) > 1;
        is_title || self.has_name_among_numbers(row) || has_names(row)
    }

    /// Whether the first of `rows` may be another table's header, though no empty row is above it.
    pub(super) fn may_end_at(&self, rows: &[&[String]]) -> bool {
        let [row, below @ ..] = rows else { return false };
        self.has_name_among_numbers(row) && self.may_be_header(row, below) && !self.goes_on(row)
    }

    /// `Jam, ask` among prices looks like a header too. One is beyond doubt if its names are
    /// usual ones, or its rows have another shape.
    pub(super) fn is_sure_of(&self, header: &Header, rows: &[&[String]]) -> bool {
        let below = &rows[header.titles + header.height..];
        has_names(&header.names) || (below.len() > 1 && !self.fits(below))
    }

    pub(super) fn place_of(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|column| column.eq_ignore_ascii_case(name))
    }

    /// Whether a column of numbers has a new word in `row`, or a year if a year is its name.
    fn has_name_among_numbers(&self, row: &[String]) -> bool {
        self.held.iter().zip(row).enumerate().any(|(at, (held, value))| {
            let is_name = match kind(value) {
                Some(Kind::Number) => is_year(value) && is_year(cell(&self.names, at)),
                kind => kind.is_some() && !held.has(value),
            };
            is_name && held.number && held.words.len() < MANY_WORDS
        })
    }

    /// A code such as `B2` under `A1` is not a column's name.
    fn may_be_header(&self, row: &[String], below: &[&[String]]) -> bool {
        let is_code =
            |at| [row, &self.last_row].map(|row| kind(cell(row, at))) == [Some(Kind::Mixed); 2];
        could_be_header(row, below) && !(0..row.len()).any(is_code)
    }

    fn goes_on(&self, row: &[String]) -> bool {
        row == self.names || self.holds_pages() || self.repeats(row)
    }

    fn holds_pages(&self) -> bool {
        self.place_of("title").and(self.place_of("body").or(self.place_of("text"))).is_some()
    }

    /// Whether `row` has a value of the last row, in the same column.
    fn repeats(&self, row: &[String]) -> bool {
        share_a_value(row, &self.last_row)
    }

    /// False if, in some column, all of `rows` hold what this table has never held there.
    fn fits(&self, rows: &[&[String]]) -> bool {
        let width = rows.iter().map(|row| row.len()).max().unwrap_or(0).max(self.held.len());
        (0..width).all(|at| {
            let Held { words, number, nothing } = self.held.get(at).cloned().unwrap_or_default();
            let text = !words.is_empty();
            let is_unused = !text && !number;
            let is_open = is_unused && !cell(&self.names, at).is_empty();
            rows.iter().any(|row| match kind(cell(row, at)) {
                Some(Kind::Number) => number || is_open,
                Some(_) => text || is_open,
                None => nothing || is_unused || rows.len() == 1,
            })
        })
    }
}

/// Whether at least half of the cells are usual names for a column.
fn has_names(row: &[String]) -> bool {
    let names = row.iter().filter(|cell| is_column_name(cell)).count();
    let has_number = row.iter().any(|cell| kind(cell) == Some(Kind::Number));
    !has_number && names > 0 && 2 * names >= filled(row)
}
