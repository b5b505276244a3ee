//! Ctrl-C ends the program, unless the program has asked for it to cancel only the current work.

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::note;

static CANCEL: Mutex<Option<oneshot::Sender<()>>> = Mutex::new(None);

/// Recordings and stores are valid at every moment, so there is nothing to save first.
pub(crate) async fn listen() {
    while tokio::signal::ctrl_c().await.is_ok() {
        let cancel = CANCEL.lock().take();
        if cancel.is_none_or(|cancel| cancel.send(()).is_err()) {
            note!("\n{Stopped}");
            std::process::exit(130);
        }
    }
}

/// Awaits `work`, or drops it at Ctrl-C and returns an error, with which a program exits with 130.
/// A second Ctrl-C ends the program.
pub async fn unless_ctrl_c<T>(work: impl Future<Output = T>) -> anyhow::Result<T> {
    let (cancel, cancelled) = oneshot::channel();
    *CANCEL.lock() = Some(cancel);
    tokio::select! {
        biased;
        _ = cancelled => Err(Stopped.into()),
        outcome = work => Ok(outcome),
    }
}

#[derive(Debug, thiserror::Error)]
#[error("Stopped by Ctrl-C.")]
pub(crate) struct Stopped;
