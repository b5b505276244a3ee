//! Makes pages of the rows of a CSV or a sheet, which may hold several tables. Each row becomes a
//! line that names its columns, so that it can be understood in any passage.

mod cell;
mod columns;
mod header;

use std::collections::VecDeque;

use agent_tools::{Row, one_line};

use super::page::{Layout, Page, Pages};
use cell::{Kind, kind, without_rounding_error};
use columns::{Columns, Next};
use header::{Header, cell, filled, is_preamble};

/// A header is worked out from this many rows.
const SAMPLE_ROWS: usize = 50;
/// Fewer rows are looked at ahead if they are this long together.
const SAMPLE_BYTES: u64 = 16_000_000;
/// Rows are gathered into pages of about this size.
const PAGE_BYTES: usize = 8_000;

/// `source` gives a page's source from the number of its first row.
pub(super) fn pages(
    title: String,
    rows: impl Iterator<Item = Row> + Send + 'static,
    source: impl FnMut(u64) -> String + Send + 'static,
) -> Pages<'static> {
    let rows = rows.map(|mut row| {
        row.cells.iter_mut().flatten().for_each(without_rounding_error);
        row
    });
    let (rows, source) = (Box::new(rows.fuse()), Box::new(source));
    let (ahead, columns, text) = Default::default();
    Box::new(Sheet {
        title,
        rows,
        ahead,
        columns,
        is_labelled: false,
        source,
        text,
        first_row: None,
    })
}

struct Sheet {
    title: String,
    rows: Box<dyn Iterator<Item = Row> + Send>,
    /// The next few of `rows`.
    ahead: VecDeque<Row>,
    /// Those of the last table that had a header.
    columns: Columns,
    /// Whether the present rows are known to belong to that table.
    is_labelled: bool,
    source: Box<dyn FnMut(u64) -> String + Send>,
    /// The page that is being filled, and the number of its first row.
    text: String,
    first_row: Option<u64>,
}

impl Iterator for Sheet {
    type Item = Result<Page, String>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.text.len() < PAGE_BYTES
            && let Some(Row { number, cells, follows_gap, .. }) = self.next_row()
        {
            let page = match cells {
                Ok(row) if row == self.columns.names => continue,
                Ok(row) => self.add(number, row, follows_gap),
                Err(problem) => Some(Err(problem)),
            };
            if let Some(page) = page {
                return Some(page.map_err(|problem| format!("row {number}: {problem}")));
            }
        }
        let text = Some(std::mem::take(&mut self.text)).filter(|text| !text.is_empty())?;
        let source = (self.source)(self.first_row.take().unwrap_or(1));
        Some(Page::new(&self.title, &source, &text, Layout::Lines))
    }
}

impl Sheet {
    /// The next row of data. If a table starts before it, its header is taken first.
    fn next_row(&mut self) -> Option<Row> {
        let bytes = |rows: &VecDeque<Row>| Some(rows.back()?.start - rows.front()?.start);
        while self.ahead.len() < SAMPLE_ROWS
            && bytes(&self.ahead) < Some(SAMPLE_BYTES)
            && let Some(row) = self.rows.next()
        {
            self.ahead.push_back(row);
        }
        let Row { cells, follows_gap, .. } = self.ahead.front()?;
        if cells.as_ref().is_ok_and(|row| *follows_gap || self.columns.is_odd(row)) {
            self.look_for_table(*follows_gap);
        }
        self.ahead.pop_front()
    }

    fn look_for_table(&mut self, follows_gap: bool) {
        let block = self.block();
        let header = match self.columns.next(&block) {
            Next::Table(header) if self.columns.is_sure_of(&header, &block) => header,
            // It may be a header, or an odd row of the table above, so neither's labels are safe.
            _ if !follows_gap && self.columns.may_end_at(&block) => return self.drop_labels(),
            _ if !follows_gap => return,
            Next::Table(header) if self.is_doubtful(&header) => return self.drop_labels(),
            Next::Table(header) => header,
            next => return self.is_labelled = matches!(next, Next::MoreRows),
        };
        let rows = header.titles + header.height;
        for title in self.ahead.drain(..rows).take(header.titles).flat_map(|it| it.cells) {
            self.text += &(one_line(&title.join(" ")) + "\n");
        }
        (self.columns, self.is_labelled) = (Columns::named(header.names), true);
    }

    /// Whether what looks like a header below an empty row may be an odd row of the table above.
    fn is_doubtful(&self, header: &Header) -> bool {
        let starts = |case: fn(char) -> bool| header.names.iter().any(|it| it.starts_with(case));
        let is_uneven = starts(char::is_uppercase) && starts(char::is_lowercase);
        let stands_alone = self.ahead[header.titles + header.height].follows_gap;
        !self.columns.names.is_empty() && (is_uneven || stands_alone)
    }

    fn drop_labels(&mut self) {
        self.columns = Columns::default();
    }

    /// The rows ahead, up to where another table could start.
    fn block(&self) -> Vec<&[String]> {
        let mut rows: Vec<&[String]> = Vec::new();
        for Row { cells, follows_gap, .. } in &self.ahead {
            let Ok(row) = cells else { break };
            let has_number = row.iter().any(|cell| kind(cell) == Some(Kind::Number));
            if *follows_gap && !has_number && !is_preamble(&rows, row) {
                break;
            }
            rows.push(row);
        }
        rows
    }

    /// A row with a title and a body is returned as a page of its own, as in JSON.
    fn add(
        &mut self,
        number: u64,
        row: Vec<String>,
        follows_gap: bool,
    ) -> Option<Result<Page, String>> {
        // One cell by itself is a heading or a footnote.
        let is_heading = follows_gap && filled(&row) == 1 && filled(&self.columns.names) > 1;
        let names = if self.is_labelled && !is_heading { &self.columns.names[..] } else { &[] };
        if !names.is_empty() && filled(row.get(names.len()..).unwrap_or_default()) > 0 {
            let problem = "there are more cells than columns. \
                Quote any text that holds the separator, with no space before the quote.";
            return Some(Err(problem.into()));
        }
        let has = |at: &usize| !names.is_empty() && !cell(&row, *at).is_empty();
        let column = |name| self.columns.place_of(name).filter(has);
        let (named, is_in_table) = (column("url").or(column("id")), !names.is_empty());
        let page = match column("title").zip(column("body").or(column("text"))) {
            Some((title, body)) => {
                let rest = line(names, &row, &[title, body, named.unwrap_or(title)]);
                let source = named.map_or_else(|| (self.source)(number), |at| row[at].clone());
                let text = format!("{}\n\n{rest}", row[body]);
                Some(Page::new(&row[title], &source, &text, Layout::Markdown))
            }
            None => {
                self.first_row.get_or_insert(number);
                self.text += &format!("{}\n", line(names, &row, &[]));
                None
            }
        };
        if is_in_table || self.columns.names.is_empty() {
            self.columns.note(row);
        }
        page
    }
}

/// `column: cell; column: cell`, without the columns in `except`.
fn line(names: &[String], row: &[String], except: &[usize]) -> String {
    let cells = row.iter().enumerate().filter(|(at, it)| !it.is_empty() && !except.contains(at));
    let named = cells.map(|(at, value)| match cell(names, at) {
        "" => value.clone(),
        column => format!("{column}: {value}"),
    });
    one_line(&named.collect::<Vec<_>>().join("; "))
}
