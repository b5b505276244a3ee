//! Writes a Markdown table, for the loaders that find one.

use super::page::one_line;

/// The first row is taken for the header.
pub(super) fn markdown_table(rows: &[Vec<String>]) -> String {
    let line = |row: &Vec<String>| {
        let cells = row.iter().map(|cell| format!(" {} |", one_line(cell).replace('|', "\\|")));
        format!("|{}", cells.collect::<String>())
    };
    let rows: Vec<_> = rows.iter().filter(|row| !row.concat().trim().is_empty()).collect();
    let Some((&header, rest)) = rows.split_first() else { return String::new() };
    let mut header = header.clone();
    header.resize(rows.iter().map(|row| row.len()).max().unwrap_or(0), String::new());
    let top = [line(&header), format!("|{}", "-|".repeat(header.len()))];
    top.into_iter().chain(rest.iter().copied().map(line)).collect::<Vec<_>>().join("\n")
}

/// How many empty cells follow one that spans `columns`, to keep the next under its heading.
pub(super) fn cells_spanned(columns: Option<&str>) -> usize {
    columns.and_then(|columns| columns.parse().ok()).unwrap_or(1_usize).clamp(1, 100) - 1
}
