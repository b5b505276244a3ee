//! Approval on a real pseudo-terminal, and a booking under a real limit on a file's size.
#![cfg(unix)]

use std::{
    fs::{self, File},
    io::{Read, Write},
    process::Child,
    sync::mpsc::{Receiver, channel},
    time::Duration,
};

use nix::{
    pty::{Winsize, openpty},
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::{Value, json};
use testkit::{Lesson, Reply, Server, chat, expect_contains, expect_lacks};

const PLANNER: &str = env!("CARGO_BIN_EXE_trip-planner");
const QUESTION: &str = "or else your reason.";
const HOTEL: &str = "Le Grand Opera Hotel";
const COLUMNS: usize = 80;
const ROWS: usize = 24;

fn items(names: &[&str]) -> Value {
    json!({"items": names.iter().map(|name| json!({"name": name, "quantity": 7})).collect::<Value>()})
}

/// The lesson, with a terminal as its stdin, stdout and stderr.
struct Terminal {
    planner: Lesson,
    child: Child,
    keyboard: File,
    shown: Receiver<u8>,
}

impl Terminal {
    fn start(catalog: &str, replies: impl IntoIterator<Item = Reply>) -> Self {
        let server = Server::start(replies.into_iter().chain([chat::answer("Done.")]));
        let planner = testkit::lesson(PLANNER).env("NO_COLOR", "1").file("mine.csv", catalog);
        let size = Winsize { ws_row: ROWS as _, ws_col: COLUMNS as _, ws_xpixel: 0, ws_ypixel: 0 };
        let pty = openpty(&size, None).unwrap();
        let end = || pty.slave.try_clone().unwrap();
        let args = ["--live", "--base-url", server.url(), "--catalog", "mine.csv", "Book it"];
        let child =
            planner.command(&args).stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();

        let (keyboard, (sender, shown)) = (File::from(pty.master), channel());
        let screen = std::io::BufReader::new(keyboard.try_clone().unwrap());
        std::thread::spawn(move || {
            screen.bytes().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { planner, child, keyboard, shown }
    }

    /// What is shown from now until `text`.
    fn until(&self, text: &str) -> String {
        let mut shown = Vec::new();
        while !shown.ends_with(text.as_bytes()) {
            let next = self.shown.recv_timeout(Duration::from_secs(60));
            shown.push(next.unwrap_or_else(|_| panic!("no {text:?} in {}", shown.escape_ascii())));
        }
        String::from_utf8(shown).unwrap()
    }

    fn answer(&mut self, keys: &str) -> String {
        let shown = self.until(QUESTION);
        assert_eq!(self.until("> "), "\r\n> ");
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        shown
    }

    fn bookings(&mut self) -> String {
        self.child.wait().unwrap();
        fs::read_to_string(self.planner.path("bookings.jsonl")).unwrap_or_default()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

#[test]
fn keys_typed_ahead_answer_nothing() {
    // A spare line, several, and a `y` that only lacks its Enter.
    for keys in ["y\ny\n", "y\nyes\ny\ny\n", "y\ny"] {
        let calls = [("book", items(&["Louvre Museum"])), ("book", items(&[HOTEL]))];
        let mut terminal = Terminal::start(fixtures::CATALOG, [chat::calls(&calls)]);
        terminal.answer(keys);
        terminal.answer("\n");
        let bookings = terminal.bookings();
        expect_contains("the bookings", "Louvre Museum", &bookings);
        expect_lacks("the bookings", HOTEL, &bookings);
    }
}

#[test]
fn padding_cannot_push_an_item_off_the_screen() {
    let padded =
        [" ", "\n", "\t", "\u{3000}"].map(|pad| items(&[&(HOTEL.to_owned() + &pad.repeat(6000))]));
    let buried = items(&[&[HOTEL][..], &["Montmartre walking tour"; 200]].concat());
    for arguments in padded.into_iter().chain([buried]) {
        let mut terminal = Terminal::start(fixtures::CATALOG, [chat::call("book", arguments)]);
        let shown = terminal.answer("no\n");
        let rows: usize = shown.lines().map(|line| 1 + line.len() / COLUMNS).sum();
        assert!(rows < ROWS, "{rows} rows");
        expect_contains("the prompt", "7 x Le Grand Opera Hotel: 112,000 rupees", &shown);
        expect_contains("the prompt", "Total: 112,000 rupees", &shown);
    }
}

#[test]
fn a_call_that_cannot_fit_is_refused_unasked() {
    let many: Vec<String> = (0..ROWS).map(|number| format!("Walk {number}")).collect();
    for names in [many, vec!["固".repeat(COLUMNS * ROWS / 2)], vec!["\u{200b}".repeat(2000)]] {
        let rows: String = names.iter().map(|name| format!("\nParis,sight,{name},0,")).collect();
        let call = chat::call("book", items(&names.iter().map(String::as_str).collect::<Vec<_>>()));
        let terminal = Terminal::start(&format!("{}{rows}", fixtures::CATALOG), [call]);
        let shown = terminal.until("Nothing was booked.");
        expect_contains("the notice", "does not fit on the screen", &shown);
        expect_lacks("the screen", QUESTION, &shown);
    }
}

#[test]
fn invisible_characters_are_spelled_out() {
    let name = "Inn\u{200b}\u{202e}\u{1b}[2J";
    let catalog = format!("{}\nParis,hotel,{name},₹9,", fixtures::CATALOG);
    let shown = Terminal::start(&catalog, [chat::call("book", items(&[name]))]).answer("no\n");
    expect_contains("the prompt", r"7 x Inn\u200b\u202e\u001b[2J: 63 rupees", &shown);
}

#[test]
fn an_answer_cannot_wrap_its_way_out_of_the_margin() {
    let forged = format!("Done.{}== What was booked ==", " ".repeat(COLUMNS - 7));
    let terminal = Terminal::start(fixtures::CATALOG, [chat::answer(&forged)]);
    expect_contains("the screen", "\n│ == What was booked ==", &terminal.until("Nothing was"));
}

#[test]
fn ctrl_c_at_the_prompt_books_nothing() {
    let mut terminal = Terminal::start(fixtures::CATALOG, [chat::call("book", items(&[HOTEL]))]);
    terminal.answer("y");
    kill(Pid::from_raw(terminal.child.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(terminal.bookings(), "");
    assert_eq!(terminal.child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_full_disk_leaves_the_file_as_it_was_and_fails_the_run() {
    // `ulimit -f` counts blocks of 512 bytes, so this file has room for half a line.
    let nearly_full = format!("{:470}\n", r#"{"version":1,"pretend":true,"bill":[]}"#);
    for (blocks, before) in [(1, Some(nearly_full)), (0, None)] {
        let server = Server::start([chat::call("book", items(&[HOTEL])), chat::answer("Booked!")]);
        let mut shell = testkit::lesson("sh");
        if let Some(before) = &before {
            shell = shell.file("bookings.jsonl", before);
        }
        let limited = format!(r#"ulimit -f {blocks}; exec "$0" --live --base-url "$1" Book"#);
        let outcome = shell.run_typing(&["-c", &limited, PLANNER, server.url()], "yes\n");
        outcome.failure(1, &["bookings.jsonl", "File too large"]);
        expect_contains("the result", "Nothing was booked.", &outcome.stdout);
        assert_eq!(fs::read_to_string(shell.path("bookings.jsonl")).ok(), before);
    }
}

#[test]
fn only_its_owner_can_read_a_new_bookings_file() {
    use std::os::unix::fs::PermissionsExt;
    let items = json!({"items": [{"name": "Louvre Museum", "quantity": 1}]}).to_string();
    let planner = testkit::lesson(env!("CARGO_BIN_EXE_trip-planner"));
    planner.run_typing(&["--call", "book", &items], "yes\n").success();
    let permissions = planner.path("bookings.jsonl").metadata().unwrap().permissions();
    assert_eq!(permissions.mode() & 0o777, 0o600);
}
