//! Shows a model's download, on stderr.

use std::{sync::OnceLock, time::Instant};

use console::Term;
use parking_lot::Mutex;

use crate::note;

/// A function to call with the bytes so far and the total. It shows nothing until it is called.
pub fn download_bar(model: &'static str) -> impl Fn(u64, u64) + Send + Sync {
    let (start, shown, terminal) = (OnceLock::new(), Mutex::new(None), Term::stderr());
    move |bytes, total| {
        // A download that is resumed does not start at 0.
        let (started, first) = *start.get_or_init(|| {
            let size = (total as f64 / 1e6).round();
            note!(
                "Downloading {model} ({size} MB) into the Hugging Face cache. This happens once."
            );
            (Instant::now(), bytes)
        });
        let percent = (bytes * 100 / total.max(1)).min(100) as usize;
        if terminal.is_term() && shown.lock().replace(percent) != Some(percent) {
            let rate = bytes.saturating_sub(first) as f64 / started.elapsed().as_secs_f64();
            let seconds = total.saturating_sub(bytes) as f64 / rate;
            let left = if rate > 0.0 { format!(", {seconds:.0} s left") } else { String::new() };
            let bar = format!("{:░<25} {percent}%{left}", "█".repeat(percent / 4));
            let _ = terminal.clear_line();
            let _ = terminal.write_str(if percent < 100 { &bar } else { "" });
        }
    }
}
