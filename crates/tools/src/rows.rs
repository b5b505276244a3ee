//! [`Rows`]: a CSV of any size, with whichever of the usual separators it has.

use std::io::{self, Chain, Cursor, Read, Take};

/// The separator is worked out from this much.
const SAMPLE_BYTES: u64 = 64_000;
const SAMPLE_ROWS: usize = 100;
const MAX_ROW_BYTES: u64 = 16_000_000;
/// Added as a last row. If it does not come back as a row, an open quote has swallowed it.
const END: &str = "\u{ffff}";

/// The sample, the rest of the text, and [`END`].
type Text<R> = Chain<Chain<Cursor<Vec<u8>>, R>, &'static [u8]>;

/// The rows of a CSV that are not empty. One that cannot be read is the last.
///
/// ```
/// let rows = agent_tools::Rows::new("name;price\nTea; 1,50".as_bytes())?;
/// assert_eq!(rows.last().unwrap().cells.unwrap(), ["Tea", "1,50"]);
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Rows<R> {
    reader: csv::Reader<Take<Text<R>>>,
    number: u64,
    has_ended: bool,
}

/// One of [`Rows`].
pub struct Row {
    /// Counted from 1, without blank lines.
    pub number: u64,
    /// The byte at which it starts, or at which the blank lines above it do.
    pub start: u64,
    /// Whether it is the first row, or has an empty one above it. A new table may start there.
    pub follows_gap: bool,
    /// The cells, trimmed, or what is wrong with the row.
    pub cells: Result<Vec<String>, String>,
}

impl<R: Read> Rows<R> {
    /// Reads the start of `text`, which is UTF-8, to find its separator.
    pub fn new(mut text: R) -> io::Result<Self> {
        let mut sample = Vec::new();
        text.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample)?;
        let separator = separator(&sample);
        // The last row is ended as the others are, so that its lines are counted as theirs are.
        let end = if sample.contains(&b'\r') { "\r\u{ffff}" } else { "\n\u{ffff}" };
        let text = Cursor::new(sample).chain(text).chain(end.as_bytes());
        Ok(Self { reader: reader(text.take(0), separator), number: 0, has_ended: false })
    }
}

impl<R: Read> Iterator for Rows<R> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let mut follows_gap = self.number == 0;
        while !self.has_ended {
            self.number += 1;
            self.reader.get_mut().set_limit(MAX_ROW_BYTES);
            let (start, mut record) = (self.reader.position().byte(), csv::StringRecord::new());
            let line = self.reader.position().line();
            let read = self.reader.read_record(&mut record);
            // The reader skips blank lines, but counts them.
            let lines = self.reader.position().line() - line;
            follows_gap |= lines > 1 + record.as_slice().matches('\n').count() as u64;
            let cells: Vec<_> = record.iter().map(|cell| cell.trim().to_owned()).collect();
            let cells = match read {
                _ if self.reader.get_ref().limit() == 0 => {
                    Err(format!("it is over {MAX_ROW_BYTES} bytes. Look for an open quote."))
                }
                Err(error) if error.is_io_error() => Err(format!("{error}. Check the file.")),
                _ if read.is_err() || record.as_slice().contains('\0') => {
                    Err("it is not UTF-8 text. Save the file as UTF-8.".into())
                }
                _ if record.is_empty() || record.as_slice() == END => return None,
                _ if record.as_slice().ends_with(END) => {
                    Err("a quote is opened and never closed. Close it.".into())
                }
                _ if cells.iter().all(String::is_empty) => {
                    follows_gap = true;
                    continue;
                }
                _ if start == 0 && cells[0].starts_with("sep=") => continue, // Excel's hint.
                _ => Ok(cells),
            };
            self.has_ended = cells.is_err();
            return Some(Row { number: self.number, start, follows_gap, cells });
        }
        None
    }
}

/// The separator that cuts the most rows into the same number of cells.
fn separator(sample: &[u8]) -> u8 {
    let agreement = |&separator: &u8| {
        let records = reader(sample, separator).into_byte_records().flatten().take(SAMPLE_ROWS);
        let widths: Vec<_> = records.map(|row| row.len()).filter(|&width| width > 1).collect();
        let rows_of = |width| widths.iter().filter(|&&other| other == width).count();
        widths.iter().map(|&width| (rows_of(width), widths.len(), width)).max()
    };
    // In a tie the last wins. A comma is the likeliest to be part of the text, as in `1,50`.
    let candidates = b",|;\t".iter().copied().filter(|it| agreement(it).is_some());
    candidates.max_by_key(agreement).unwrap_or(b',')
}

fn reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}
