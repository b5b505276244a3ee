//! Reads a CSV as people save it: with any usual separator, columns in any order and letter case,
//! a title above the header, and empty rows.

use crate::{FileError, Row, Rows};

pub(crate) const MAX_BYTES: u64 = 16 << 20;
/// The header must be among this many first rows.
const HEADER_ROWS: usize = 50;

/// Calls `read_row` with each row's cells, in the order of `columns`. `file` is for messages.
/// Those columns that are `optional` are empty if the file lacks them.
pub(crate) fn read<const N: usize, T>(
    file: &str,
    text: &str,
    columns: [&str; N],
    optional: &[&str],
    mut read_row: impl FnMut([&str; N]) -> Result<T, String>,
) -> Result<Vec<T>, FileError> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let at = |start: u64, problem: String| {
        let row = text[(start as usize).min(text.len())..].trim_start_matches('\n');
        let line = text[..text.len() - row.len()].matches('\n').count() + 1;
        FileError::new(format!("{file}, line {line}"), problem)
    };
    let mut rows = Rows::new(text.as_bytes()).map_err(|error| at(0, error.to_string()))?;

    let needed: Vec<&str> = columns.into_iter().filter(|it| !optional.contains(it)).collect();
    let is_named = |cell: &str, column: &str| cell.eq_ignore_ascii_case(column);
    let has_columns = |(_, cells): &(u64, Vec<String>)| {
        needed.iter().all(|column| cells.iter().any(|cell| is_named(cell, column)))
    };
    let first_rows = rows.by_ref().take(HEADER_ROWS);
    let found = first_rows.filter_map(|row| Some((row.start, row.cells.ok()?))).find(has_columns);
    let Some((header_start, header)) = found else {
        let problem = format!("no row names the columns. Put `{}` on line 1.", needed.join(","));
        return Err(FileError::new(file, problem));
    };
    let mut positions = [None; N];
    for (position, column) in positions.iter_mut().zip(columns) {
        let mut places = (0..header.len()).filter(|&i| is_named(&header[i], column));
        *position = places.next();
        if places.next().is_some() {
            return Err(at(header_start, format!("two columns are named {column}. Rename one.")));
        }
    }

    let mut items = Vec::new();
    for Row { start, cells, .. } in rows {
        let cells = cells.map_err(|problem| at(start, problem))?;
        if cells == header {
            continue;
        }
        if cells.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            let problem = "there are more cells than columns. \
                Quote any text that holds the separator, with no space before the quote.";
            return Err(at(start, problem.into()));
        }
        let cells = positions.map(|at| at.and_then(|at| cells.get(at)).map_or("", String::as_str));
        items.push(read_row(cells).map_err(|problem| at(start, problem))?);
    }
    if items.is_empty() {
        return Err(FileError::new(file, "there is nothing under the header. Add a row."));
    }
    Ok(items)
}

/// A cell that must not be empty.
pub(crate) fn required(column: &str, cell: &str) -> Result<String, String> {
    if cell.is_empty() {
        return Err(format!("the {column} is empty. Fill it in, or remove the row."));
    }
    Ok(cell.to_owned())
}
