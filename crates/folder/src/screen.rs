//! [`Screen`]: what a terminal would show of a command's output, with no colours and only the last
//! state of each progress bar.

use std::collections::VecDeque;

use anstyle_parse::{Params, Parser, Perform};

use crate::secret::without_own_keys;

/// How much to keep from each end. The first error is at the start, and the summary at the end.
const END_BYTES: usize = 3_000;
/// How far up and along the cursor can go. What is beyond can no longer be drawn over.
const ROWS: usize = 100;
const COLUMNS: usize = 2_000;

#[derive(Default)]
pub struct Screen {
    parser: Parser,
    grid: Grid,
}

#[derive(Default)]
struct Grid {
    scrolled: Ends,
    rows: VecDeque<Vec<char>>,
    row: usize,
    column: usize,
}

impl Screen {
    pub fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.parser.advance(&mut self.grid, byte));
    }

    pub fn into_text(mut self) -> String {
        self.grid.scroll_all();
        self.grid.scrolled.text()
    }
}

impl Grid {
    fn line(&mut self) -> &mut Vec<char> {
        self.rows.resize(self.rows.len().max(self.row + 1), Vec::new());
        &mut self.rows[self.row]
    }

    fn scroll_all(&mut self) {
        let rows: Vec<String> = self.rows.drain(..).map(String::from_iter).collect();
        self.scrolled.push(&rows.join("\n"));
        (self.row, self.column) = (0, 0);
    }
}

impl Perform for Grid {
    fn print(&mut self, c: char) {
        if self.column >= COLUMNS {
            self.scroll_all();
        }
        let (column, line) = (self.column, self.line());
        line.resize(line.len().max(column + 1), ' ');
        line[column] = c;
        self.column += 1;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\t' => self.print('\t'),
            b'\r' => self.column = 0,
            b'\x08' => self.column = self.column.saturating_sub(1),
            b'\n' => {
                (self.row, self.column) = (self.row + 1, 0);
                self.line();
                if self.row == ROWS {
                    let top = self.rows.pop_front().into_iter().flatten();
                    self.scrolled.push(&top.chain(['\n']).collect::<String>());
                    self.row -= 1;
                }
            }
            _ => {}
        }
    }

    /// The sequences that move the cursor or erase. The rest, such as colours, are dropped.
    fn csi_dispatch(&mut self, params: &Params, _: &[u8], _: bool, action: u8) {
        let number = params.iter().flatten().next().map_or(0, |&it| usize::from(it));
        let (count, column) = (number.max(1), self.column);
        match (action, number) {
            (b'A' | b'F', _) => self.row = self.row.saturating_sub(count),
            (b'B' | b'E', _) => {
                self.row = (self.row + count).min(self.rows.len().saturating_sub(1))
            }
            (b'C', _) => self.column = (column + count).min(COLUMNS),
            (b'D', _) => self.column = column.saturating_sub(count),
            (b'G', _) => self.column = (count - 1).min(COLUMNS),
            (b'K' | b'J', 0) => self.line().truncate(column),
            (b'K', 1) => self.line().iter_mut().take(column + 1).for_each(|c| *c = ' '),
            (b'K', _) => self.line().clear(),
            _ => {}
        }
        match (action, number) {
            (b'E' | b'F', _) => self.column = 0,
            (b'J', 0) => self.rows.truncate(self.row + 1),
            _ => {}
        }
    }
}

/// The two ends of a text of any length.
#[derive(Default)]
struct Ends {
    kept: Vec<u8>,
    dropped: u64,
}

impl Ends {
    fn push(&mut self, text: &str) {
        // Once a key has been cut in two, neither half can be recognised.
        self.kept.extend(without_own_keys(text.into()).as_bytes());
        if self.kept.len() > 2 * END_BYTES {
            self.dropped += self.kept.drain(END_BYTES..self.kept.len() - END_BYTES).len() as u64;
        }
    }

    fn text(&self) -> String {
        if self.dropped == 0 {
            return String::from_utf8_lossy(&self.kept).into();
        }
        let [start, end] =
            [&self.kept[..END_BYTES], &self.kept[END_BYTES..]].map(String::from_utf8_lossy);
        format!("{start}\n[{} bytes are left out here]\n{end}", self.dropped)
    }
}
