//! Shows what the library is doing, on stderr.

use std::{
    sync::{Mutex, OnceLock},
    time::{Duration, Instant},
};

use agent_library::{Event, Library};
use indicatif::{ProgressBar, ProgressStyle};
use lesson::note;

const BETWEEN_LINES: Duration = Duration::from_secs(3);

pub(crate) fn show(library: Library) -> Library {
    let (download, last_line) = (OnceLock::new(), Mutex::new(Instant::now()));
    library.with_observer(move |event| match event {
        Event::Downloading { bytes, total } => {
            let bar = download.get_or_init(|| download_bar(total));
            bar.set_position(bytes);
            if bytes >= total {
                bar.finish_and_clear();
            }
        }
        Event::Indexing { pieces, file } => {
            if let Ok(mut last_line) = last_line.lock()
                && last_line.elapsed() > BETWEEN_LINES
            {
                *last_line = Instant::now();
                note!("Passages embedded so far: {pieces}. Now in {file}");
            }
        }
        Event::Notice(notice) => note!("{notice}"),
    })
}

fn download_bar(total: u64) -> ProgressBar {
    note!(
        "Downloading all-MiniLM-L6-v2 ({} MB) into the Hugging Face cache. This happens once.",
        total / 1_000_000
    );
    let style = ProgressStyle::with_template("{bar:40} {percent}%, {eta} left");
    ProgressBar::new(total).with_style(style.expect("the template is valid"))
}
