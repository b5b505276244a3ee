//! Reads a CSV of any size. Each row becomes a line that names its columns, so that it can be
//! understood in any passage.

use std::io::{Cursor, Read, Take};

use super::page::{Layout, MAX_RECORD_BYTES, Page, Pages, one_line};

/// The separator and the header are worked out from this much.
const SAMPLE_BYTES: u64 = 64_000;
const SAMPLE_ROWS: usize = 50;
/// Rows are gathered into pages of about this size.
const PAGE_BYTES: usize = 8_000;
/// Added as a last row. If it does not come back as a row, an open quote has swallowed it.
const END: &str = "\u{ffff}";

pub(super) fn pages(
    file: String,
    title: String,
    mut text: impl Read + Send + 'static,
) -> Result<Pages<'static>, String> {
    let mut sample = Vec::new();
    let read = text.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample);
    read.map_err(|error| format!("{error}. Check the file."))?;
    let separator = separator(&sample);
    let most_filled = sample_rows(&sample, separator).map(|row| filled(&row)).max().unwrap_or(0);

    let text = Cursor::new(sample).chain(text).chain(Cursor::new(format!("\n{END}")));
    let mut rows = Rows { reader: reader(text.take(0), separator), number: 0, has_ended: false };
    // People put a title or a date above the header. Those rows fill few of the columns.
    let mut above = String::new();
    let header = loop {
        match rows.next().transpose()? {
            Some(row) if 2 * filled(&row) > most_filled => break row,
            Some(row) if row[0].starts_with("sep=") => {}
            Some(row) => above += &format!("{}\n", one_line(&row.join(" "))),
            None => break Vec::new(),
        }
    };
    Ok(Box::new(Table { file, title, header, rows, text: above, first_row: None }))
}

/// The separator that cuts the most rows into the same number of cells.
fn separator(sample: &[u8]) -> u8 {
    let agreement = |&separator: &u8| {
        let widths: Vec<_> = sample_rows(sample, separator).map(|row| row.len()).collect();
        let rows_of = |width| widths.iter().filter(|&&other| other == width).count();
        widths.iter().filter(|&&width| width > 1).map(|&width| (rows_of(width), width)).max()
    };
    b"|\t;,".iter().copied().max_by_key(agreement).unwrap_or(b',')
}

fn sample_rows(sample: &[u8], separator: u8) -> impl Iterator<Item = Vec<String>> {
    let records = reader(sample, separator).into_records().flatten().take(SAMPLE_ROWS);
    records.map(|record| record.iter().map(one_line).collect())
}

fn reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// The rows that are not empty, with their cells trimmed. An error is the last.
struct Rows<R> {
    reader: csv::Reader<Take<R>>,
    number: u64,
    has_ended: bool,
}

impl<R: Read> Iterator for Rows<R> {
    type Item = Result<Vec<String>, String>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_ended {
            self.number += 1;
            self.reader.get_mut().set_limit(MAX_RECORD_BYTES as u64);
            let mut record = csv::StringRecord::new();
            let read = self.reader.read_record(&mut record);
            let row: Vec<_> = record.iter().map(|cell| cell.trim().to_owned()).collect();
            let problem = match read {
                _ if self.reader.get_ref().limit() == 0 => {
                    format!("it is over {MAX_RECORD_BYTES} bytes. Look for an open quote.")
                }
                Err(error) if error.is_io_error() => format!("{error}. Check the file."),
                _ if read.is_err() || record.as_slice().contains('\0') => {
                    "it is not UTF-8 text. Save the file as UTF-8.".into()
                }
                _ if record.is_empty() || row == [END] => return None,
                _ if record.as_slice().ends_with(END) => {
                    "a quote is opened and never closed. Close it.".into()
                }
                _ if filled(&row) == 0 => continue,
                _ => return Some(Ok(row)),
            };
            self.has_ended = true;
            return Some(Err(format!("row {}: {problem}", self.number)));
        }
        None
    }
}

struct Table<R> {
    file: String,
    title: String,
    header: Vec<String>,
    rows: Rows<R>,
    /// The page that is being filled, and the number of its first row.
    text: String,
    first_row: Option<u64>,
}

impl<R: Read> Iterator for Table<R> {
    type Item = Result<Page, String>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.text.len() < PAGE_BYTES {
            let row = match self.rows.next() {
                None => break,
                Some(Ok(row)) if row == self.header => continue,
                Some(Ok(row)) => row,
                Some(Err(problem)) => return Some(Err(problem)),
            };
            let number = self.rows.number;
            if filled(row.get(self.header.len()..).unwrap_or_default()) > 0 {
                return Some(Err(format!(
                    "row {number}: there are more cells than columns. \
                     Quote any text that holds the separator, with no space before the quote."
                )));
            }
            if let Some(page) = self.page_in(&row) {
                return Some(page.map_err(|problem| format!("row {number}: {problem}")));
            }
            self.first_row.get_or_insert(number);
            self.text += &format!("{}\n", self.line(&row, &[]));
        }
        let text = std::mem::take(&mut self.text);
        let source = format!("{}#row={}", self.file, self.first_row.take().unwrap_or(1));
        (!text.is_empty()).then(|| Page::new(&self.title, &source, &text, Layout::Lines))
    }
}

impl<R> Table<R> {
    /// A row with a title and a body is a page of its own, as in JSON.
    fn page_in(&self, row: &[String]) -> Option<Result<Page, String>> {
        let column = |name: &str| {
            let at = self.header.iter().position(|column| column.eq_ignore_ascii_case(name))?;
            row.get(at).is_some_and(|cell| !cell.is_empty()).then_some(at)
        };
        let (title, body) = (column("title")?, column("body").or(column("text"))?);
        let named = column("url").or(column("id"));
        let place = format!("{}#row={}", self.file, self.rows.number);
        let rest = self.line(row, &[title, body, named.unwrap_or(title)]);
        let text = format!("{}\n\n{rest}", row[body]);
        Some(Page::new(&row[title], named.map_or(&place, |at| &row[at]), &text, Layout::Markdown))
    }

    /// `column: cell; column: cell`, without the columns in `except`.
    fn line(&self, row: &[String], except: &[usize]) -> String {
        let cells = self.header.iter().zip(row).enumerate();
        let cells = cells.filter(|(at, (_, cell))| !cell.is_empty() && !except.contains(at));
        let named = cells.map(|(_, (column, cell))| match column.as_str() {
            "" => cell.clone(),
            _ => format!("{column}: {cell}"),
        });
        one_line(&named.collect::<Vec<_>>().join("; "))
    }
}
