//! Makes pages of the rows of a CSV or a spreadsheet. Each row becomes a line that names its
//! columns, so that it can be understood in any passage.

use agent_tools::{Row, one_line};

use super::page::{Layout, Page, Pages};

/// The header is worked out from this many rows.
const SAMPLE_ROWS: usize = 50;
/// Rows are gathered into pages of about this size.
const PAGE_BYTES: usize = 8_000;
/// Words that show a row of text to be a header.
const COLUMN_NAMES: &str = "name title body text id url question answer description note notes \
    topic category type status comment comments term definition key value item product email";

/// `source` gives a page's source from the number of its first row.
pub(super) fn pages(
    title: String,
    mut rows: impl Iterator<Item = Row> + Send + 'static,
    source: impl FnMut(u64) -> String + Send + 'static,
) -> Pages<'static> {
    let mut sample: Vec<_> = rows.by_ref().take(SAMPLE_ROWS).collect();
    let cells: Vec<_> = sample.iter().flat_map(|row| row.cells.clone()).collect();
    // People put a title or a date above the header. Those rows fill few of the columns.
    let most_filled = cells.iter().map(|row| filled(row)).max().unwrap_or(0);
    let mut above = cells.iter().take_while(|row| 2 * filled(row) <= most_filled).count();
    // A row that names groups of columns fills more of them, but fewer than the header.
    if let [groups, next, below @ ..] = &cells[above..] {
        above += usize::from(filled(groups) < filled(next) && is_header(next, below));
    }
    let (mut header, mut text) = (Vec::new(), String::new());
    if let [first, below @ ..] = &cells[above..]
        && is_header(first, below)
    {
        header = first.clone();
        text = cells[..above].iter().map(|row| one_line(&row.join(" ")) + "\n").collect();
        sample.drain(..=above);
    }
    let (rows, source) = (Box::new(sample.into_iter().chain(rows)), Box::new(source));
    Box::new(Table { title, header, rows, source, text, first_row: None })
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// A row is a header if something shows it to be one, and nothing shows it to be data.
/// In doubt it is data, since a row with no labels is better than a row with wrong ones.
fn is_header(first: &[String], below: &[Vec<String>]) -> bool {
    let is_year = |cell: &&String| matches!(cell.parse(), Ok(1900..=2100));
    let has_years = first.iter().filter(is_year).count() > 1;
    // Words, words with digits, or a number.
    let rank = |cell: &str| match cell.contains(|c: char| c.is_numeric() || c == '@') {
        true => 1 + usize::from(!cell.contains(char::is_alphabetic)),
        false => 0,
    };
    let signs = first.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).map(|(at, cell)| {
        let column = below.iter().filter(|row| *row != first).filter_map(|row| row.get(at));
        let mut column: Vec<_> = column.filter(|cell| !cell.is_empty()).collect();
        column.sort_by_key(|cell| rank(cell));
        let usual = column.get(column.len() / 2).copied().unwrap_or(cell);
        let mut words = cell.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase);
        let is_name =
            words.next_back().is_some_and(|last| COLUMN_NAMES.split(' ').any(|it| it == last));
        if rank(cell) < rank(usual) || (has_years && is_year(&cell) && !is_year(&usual)) {
            Some(true)
        } else if rank(cell) == 2 || column.contains(&cell) {
            Some(false)
        } else {
            (is_name && cell.split(' ').count() <= 2).then_some(true)
        }
    });
    !below.is_empty() && signs.flatten().min() == Some(true)
}

struct Table {
    title: String,
    /// Empty if there is none.
    header: Vec<String>,
    rows: Box<dyn Iterator<Item = Row> + Send>,
    source: Box<dyn FnMut(u64) -> String + Send>,
    /// The page that is being filled, and the number of its first row.
    text: String,
    first_row: Option<u64>,
}

impl Iterator for Table {
    type Item = Result<Page, String>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.text.len() < PAGE_BYTES
            && let Some(Row { number, cells, .. }) = self.rows.next()
        {
            let page = match cells {
                Ok(row) if row == self.header => continue,
                Ok(row) => self.add(number, &row),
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

impl Table {
    /// A row with a title and a body is returned as a page of its own, as in JSON.
    fn add(&mut self, number: u64, row: &[String]) -> Option<Result<Page, String>> {
        if !self.header.is_empty() && filled(row.get(self.header.len()..).unwrap_or_default()) > 0 {
            let problem = "there are more cells than columns. \
                Quote any text that holds the separator, with no space before the quote.";
            return Some(Err(problem.into()));
        }
        let column = |name: &str| {
            let at = self.header.iter().position(|column| column.eq_ignore_ascii_case(name))?;
            row.get(at).is_some_and(|cell| !cell.is_empty()).then_some(at)
        };
        let named = column("url").or(column("id"));
        let Some((title, body)) = column("title").zip(column("body").or(column("text"))) else {
            self.first_row.get_or_insert(number);
            self.text += &format!("{}\n", self.line(row, &[]));
            return None;
        };
        let rest = self.line(row, &[title, body, named.unwrap_or(title)]);
        let source = named.map_or_else(|| (self.source)(number), |at| row[at].clone());
        Some(Page::new(&row[title], &source, &format!("{}\n\n{rest}", row[body]), Layout::Markdown))
    }

    /// `column: cell; column: cell`, without the columns in `except`.
    fn line(&self, row: &[String], except: &[usize]) -> String {
        let cells = row.iter().enumerate();
        let cells = cells.filter(|(at, cell)| !cell.is_empty() && !except.contains(at));
        let named =
            cells.map(|(at, cell)| match self.header.get(at).filter(|name| !name.is_empty()) {
                Some(column) => format!("{column}: {cell}"),
                None => cell.clone(),
            });
        one_line(&named.collect::<Vec<_>>().join("; "))
    }
}
