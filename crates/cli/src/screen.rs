//! How much text a terminal can show at once.

use console::Term;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Screen {
    pub columns: usize,
    rows: usize,
}

impl Screen {
    /// `None` if `stream` is a file or a pipe. A terminal that does not tell its size has 24 rows.
    pub fn of(stream: Term) -> Option<Self> {
        let (rows, columns) = stream.size();
        stream.is_term().then_some(Self { columns: columns.into(), rows: rows.into() })
    }

    /// Whether all of `text` stays in sight, with a row below it to type in.
    pub fn fits(self, text: &str) -> bool {
        text.lines().map(|line| wrap(line, self.columns).len()).sum::<usize>() < self.rows
    }
}

/// Cuts `line` into rows of at most `columns`, after a space where there is one.
pub(crate) fn wrap(mut line: &str, columns: usize) -> Vec<&str> {
    let mut rows = Vec::new();
    loop {
        let mut width = 0;
        let overflow = line.char_indices().find(|&(at, c)| {
            // Terminals disagree on which characters are wide, so assume the worst.
            width += if c.is_ascii() { 1 } else { 2 };
            width > columns && at > 0
        });
        let Some((end, _)) = overflow else { break };
        let (row, rest) = line.split_at(line[..end].rfind(' ').map_or(end, |space| space + 1));
        rows.push(row);
        line = rest;
    }
    rows.push(line);
    rows
}
