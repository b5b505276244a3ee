//! Shows what the library is doing, on stderr.

use std::time::{Duration, Instant};

use agent_cli::{download_bar, note};
use agent_library::{Event, Library};
use parking_lot::Mutex;

const BETWEEN_LINES: Duration = Duration::from_secs(3);

pub(crate) fn show(library: Library) -> Library {
    let (download, last_line) = (download_bar("all-MiniLM-L6-v2"), Mutex::new(Instant::now()));
    library.with_observer(move |event| match event {
        Event::Downloading { bytes, total } => download(bytes, total),
        Event::Indexing { pieces, file } => {
            let mut last_line = last_line.lock();
            if last_line.elapsed() > BETWEEN_LINES {
                *last_line = Instant::now();
                note!("Passages embedded so far: {pieces}. Now in {file}");
            }
        }
        Event::Notice(notice) => note!("{notice}"),
    })
}
