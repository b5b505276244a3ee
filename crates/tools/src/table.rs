//! Reads a CSV as people save it: with any usual separator, columns in any order and letter case,
//! a title above the header, and empty rows.

use crate::FileError;

pub(crate) const MAX_BYTES: u64 = 16 << 20;
const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header must be among this many first rows.
const HEADER_ROWS: usize = 50;
/// Added as a last row. If it does not come back as a row, an open quote has swallowed it.
const END: &str = "\0";

/// Calls `read_row` with each row's cells, in the order of `columns`. `file` is for messages.
/// Those columns that are `optional` are empty if the file lacks them.
pub(crate) fn read<const N: usize, T>(
    file: &str,
    text: &str,
    columns: [&str; N],
    optional: &[&str],
    mut read_row: impl FnMut([&str; N]) -> Result<T, String>,
) -> Result<Vec<T>, FileError> {
    let text = format!("{}\n{END}", text.replace("\r\n", "\n").replace('\r', "\n"));
    let at = |line: u64, problem: String| FileError::new(format!("{file}, line {line}"), problem);

    let needed: Vec<&str> = columns.into_iter().filter(|it| !optional.contains(it)).collect();
    let is_named = |cell: &str, column: &str| cell.eq_ignore_ascii_case(column);
    let found = SEPARATORS.iter().find_map(|&separator| {
        let mut rows = rows(&text, separator);
        let has_columns = |cells: &[String]| {
            needed.iter().all(|column| cells.iter().any(|cell| is_named(cell, column)))
        };
        let header = rows.by_ref().take(HEADER_ROWS).find(|row| has_columns(&row.cells))?;
        Some((header, rows))
    });
    let Some((header, rows)) = found else {
        let problem = format!("no row names the columns. Put `{}` on line 1.", needed.join(","));
        return Err(FileError::new(file, problem));
    };
    let mut positions = [None; N];
    for (position, column) in positions.iter_mut().zip(columns) {
        let mut places = (0..header.cells.len()).filter(|&i| is_named(&header.cells[i], column));
        *position = places.next();
        if places.next().is_some() {
            return Err(at(header.line, format!("two columns are named {column}. Rename one.")));
        }
    }

    let mut items = Vec::new();
    for Row { line, cells } in rows {
        if cells.is_empty() || cells == [END] || cells == header.cells {
            continue;
        }
        if cells.iter().any(|cell| cell.ends_with(END)) {
            return Err(at(line, "a quote is opened and never closed. Close it.".into()));
        }
        if cells.len() > header.cells.len() {
            let problem = "there are more cells than columns. \
                Quote any text that holds the separator, with no space before the quote.";
            return Err(at(line, problem.into()));
        }
        let cells = positions.map(|at| at.and_then(|at| cells.get(at)).map_or("", String::as_str));
        items.push(read_row(cells).map_err(|problem| at(line, problem))?);
    }
    if items.is_empty() {
        return Err(FileError::new(file, "there is nothing under the header. Add a row."));
    }
    Ok(items)
}

struct Row {
    line: u64,
    /// Trimmed, and without the empty cells at the end.
    cells: Vec<String>,
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // A flexible reader of text in memory has no error to report.
    reader.into_records().flatten().map(|record| {
        let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().to_owned()).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        // A record's position is that of any blank lines above it.
        let (line, start) = record.position().map_or((0, 0), |at| (at.line(), at.byte() as usize));
        let blank_lines = text[start..].bytes().take_while(|&byte| byte == b'\n').count();
        Row { line: line + blank_lines as u64, cells }
    })
}

/// A cell that must not be empty.
pub(crate) fn required(column: &str, cell: &str) -> Result<String, String> {
    if cell.is_empty() {
        return Err(format!("the {column} is empty. Fill it in, or remove the row."));
    }
    Ok(cell.to_owned())
}
