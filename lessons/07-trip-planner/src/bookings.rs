//! The bookings file: JSON Lines, one booking a line.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use agent_cli::note;
use agent_tools::{owner_only, read_text};
use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::bill::Bill;

const FORMAT_VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone)]
pub struct Bookings {
    path: PathBuf,
}

impl Bookings {
    /// Refuses a file that holds something else. A new file is made at the first booking.
    pub fn open(path: PathBuf) -> Result<Self> {
        let folder = std::path::absolute(&path)?.with_file_name("");
        let (file, is_there) = (path.display(), folder.is_dir());
        ensure!(
            is_there,
            "there is no folder {}. Make it, or name another bookings file.",
            folder.display()
        );
        if path.exists() {
            let is_booking = |line: &str| {
                serde_json::from_str(line).is_ok_and(|booking: Value| booking["pretend"] == true)
            };
            let text = read_text(&path, MAX_FILE_BYTES)?;
            let is_ours = text.lines().all(|line| line.trim().is_empty() || is_booking(line));
            ensure!(is_ours, "{file} is not a bookings file. Name another.");
            // `read_text` reads UTF-16 too, but a line of UTF-8 added to that would spoil it.
            let is_utf8 = str::from_utf8(&fs::read(&path)?).is_ok();
            ensure!(is_utf8, "{file} is UTF-16. Save it as UTF-8, or name another file.");
        }
        Ok(Self { path })
    }

    pub fn add(&self, bill: &Bill) -> Result<(), String> {
        let booking = json!({"version": FORMAT_VERSION, "pretend": true, "bill": bill.lines});
        let file = self.path.display();
        append(&self.path, &booking).map_err(|error| format!("cannot write to {file}: {error}"))?;
        // Say it now, since Ctrl-C may end the run before its summary.
        note!("Booked, and saved in {file}.\n");
        Ok(())
    }
}

/// Adds the whole line, or leaves the file as it was.
fn append(path: &Path, booking: &Value) -> io::Result<()> {
    let is_new = !path.exists();
    let mut file = owner_only().create(true).truncate(false).read(true).write(true).open(path)?;
    // Lock the file, so that undoing a failed write cannot remove another run's line.
    file.lock()?;
    let before = io::read_to_string(&file)?;
    // An editor may have saved the file without its last line break.
    let gap = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
    let line = format!("{gap}{booking}\n");
    let written = file.write_all(line.as_bytes()).and_then(|()| file.sync_data());
    if written.is_err() {
        file.set_len(before.len() as u64)?;
        if is_new && before.is_empty() {
            fs::remove_file(path)?;
        }
    }
    written
}
