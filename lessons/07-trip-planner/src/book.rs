//! The action. It only adds a line to a local file: nothing is bought.

use std::{
    fs::File,
    io::{self, Write},
    path::PathBuf,
};

use agent_loop::Run;
use agent_tools::{Catalog, read_text, tool};
use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::add_up::{Item, bill};

const FORMAT_VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Book catalog items. The traveller is asked to approve each call.
#[tool(action)]
pub fn book(
    #[state] catalog: &Catalog,
    #[state] bookings: &Bookings,
    /// Everything to book.
    items: Vec<Item>,
) -> Result<String, String> {
    let (bill, _) = bill(catalog, &items)?;
    bookings
        .add(&bill)
        .map_err(|error| format!("nothing was booked: the bookings file failed: {error}"))?;
    Ok(format!("Booked (pretend):\n{bill}"))
}

/// A JSON Lines file, one booking a line.
pub struct Bookings(PathBuf);

impl Bookings {
    /// Refuses a file that holds something else. A new file is made at the first booking.
    pub fn open(path: PathBuf) -> Result<Self> {
        let folder = std::path::absolute(&path)?.with_file_name("");
        ensure!(
            folder.is_dir(),
            "there is no folder {}. Make it, or change --bookings.",
            folder.display()
        );
        if path.exists() {
            let is_booking = |line: &str| {
                serde_json::from_str(line).is_ok_and(|booking: Value| booking["pretend"] == true)
            };
            let text = read_text(&path, MAX_FILE_BYTES)?;
            let is_ours = text.lines().all(|line| line.trim().is_empty() || is_booking(line));
            ensure!(
                is_ours,
                "{} is not a bookings file. Name another with --bookings.",
                path.display()
            );
        }
        Ok(Self(path))
    }

    fn add(&self, bill: &str) -> io::Result<()> {
        let bill: Vec<&str> = bill.lines().collect();
        let booking = json!({"version": FORMAT_VERSION, "pretend": true, "bill": bill});
        let mut file = File::options().create(true).append(true).open(&self.0)?;
        // An editor may have saved the file without its last line break.
        let is_mid_line = std::fs::read(&self.0)?.last().is_some_and(|&last| last != b'\n');
        let line = format!("{}{booking}\n", if is_mid_line { "\n" } else { "" });
        file.write_all(line.as_bytes())?;
        // Said at once: the run may yet fail, and the booking stands all the same.
        lesson::note!("Booked, and saved in {}.", self.0.display());
        Ok(())
    }
}

/// What was booked, from the tool's results. The model's own account may be wrong.
pub fn summary(run: &Run) -> String {
    let calls = run.tool_calls.iter().filter(|called| called.call.name == "book");
    let receipts: Vec<&str> = calls.filter_map(|called| called.result.as_deref().ok()).collect();
    if receipts.is_empty() { "Nothing was booked.".into() } else { receipts.join("\n") }
}
