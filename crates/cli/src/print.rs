//! All printing. Results go to stdout, and everything else to stderr.
//!
//! Much of what is printed comes from web pages, documents and models, so control characters are
//! escaped. `anstream` drops the colours when the output is not a terminal, and under `NO_COLOR`.

use std::{
    io::{ErrorKind, Write},
    sync::atomic::{AtomicBool, Ordering},
};

use agent_tools::printable;
use anstyle::{AnsiColor, Style};
use parking_lot::Mutex;

use crate::screen::{Screen, wrap};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();

/// Starts each line of a model's text.
const MARGIN: &str = "│ ";

static IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// The stream on which streamed text has left a line unfinished, if any.
static OPEN_LINE: Mutex<Option<Stream>> = Mutex::new(None);

enum Stream {
    Stdout,
    Stderr,
}

/// Prints a line of the result, on stdout.
#[macro_export]
macro_rules! say {
    () => { $crate::print_result("") };
    ($($text:tt)*) => { $crate::print_result(&format!($($text)*)) };
}

/// Prints a notice, on stderr.
#[macro_export]
macro_rules! note {
    ($($text:tt)*) => { $crate::print_note(&format!($($text)*)) };
}

/// Prints a heading in the result.
pub fn heading(text: &str) {
    to_stdout(&format!("{BOLD}== {} =={BOLD:#}", printable(text)));
}

/// Prints a model's text in the result. Each line gets a bar in its margin, so that none can pass
/// for a heading or a receipt of the program's.
pub fn model_says(text: &str) {
    let columns = Screen::of(console::Term::stdout()).map_or(usize::MAX, |screen| screen.columns);
    for line in printable(text).replace('\t', "    ").lines() {
        // If the terminal wrapped the line, the rest of it would have no bar.
        let rows = wrap(line, columns.saturating_sub(MARGIN.chars().count()));
        rows.iter().for_each(|row| to_stdout(format!("{MARGIN}{row}").trim_end()));
    }
}

/// Puts a question to the user, on stderr.
pub fn prompt(text: &str) {
    to_stderr(&format!("{BOLD}{}{BOLD:#}", printable(text)));
}

/// Whether stdout has been closed by its reader, as `| head` does.
pub fn output_is_closed() -> bool {
    IS_CLOSED.load(Ordering::Relaxed)
}

/// What `say!` calls.
pub fn print_result(text: &str) {
    to_stdout(&printable(text));
}

/// What `note!` calls.
pub fn print_note(text: &str) {
    to_stderr(&format!("{DIM}{}{DIM:#}", printable(text)));
}

/// As [`model_says`], for the next piece of a streamed reply. Whatever comes next ends its line.
pub fn piece_of_result(text: &str) {
    print_piece(anstream::stdout(), Stream::Stdout, &with_margin(text));
}

pub(crate) fn piece_of_note(text: &str) {
    print_piece(anstream::stderr(), Stream::Stderr, &format!("{DIM}{}{DIM:#}", with_margin(text)));
}

fn with_margin(piece: &str) -> String {
    let margin = if OPEN_LINE.lock().is_none() { MARGIN } else { "" };
    format!("{margin}{}", printable(piece).replace('\n', &format!("\n{MARGIN}")))
}

/// A failure is left for the next whole line to report.
fn print_piece(mut out: impl Write, stream: Stream, text: &str) {
    let _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
    *OPEN_LINE.lock() = Some(stream);
}

pub(crate) fn end_line() {
    let _ = match OPEN_LINE.lock().take() {
        Some(Stream::Stdout) => writeln!(anstream::stdout()),
        Some(Stream::Stderr) => writeln!(anstream::stderr()),
        None => Ok(()),
    };
}

pub(crate) fn print_error(text: &str) {
    let red = AnsiColor::Red.on_default().bold();
    to_stderr(&format!("{red}error:{red:#} {}", printable(text)));
}

fn to_stdout(line: &str) {
    end_line();
    match writeln!(anstream::stdout(), "{line}") {
        Ok(()) => {}
        // The reader has closed the pipe, as `| head` does.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => {
            IS_CLOSED.store(true, Ordering::Relaxed)
        }
        Err(error) => {
            print_error(&format!("cannot write the result ({error}). Send it somewhere else."));
            std::process::exit(1);
        }
    }
}

pub(crate) fn to_stderr(line: &str) {
    end_line();
    // There is nowhere left to report a failure of this.
    let _ = writeln!(anstream::stderr(), "{line}");
}
