//! Runs a parser so that a crash or a hang fails only the file that it was reading.

use std::{thread, time::Duration};

/// Parsers recurse, and running out of stack would end the process.
const STACK_BYTES: usize = 32 << 20;

/// A thread cannot be killed, so one that is over its time is left behind.
pub(super) async fn contained<T: Send + 'static>(
    limit: Duration,
    parse: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    let (sender, result) = tokio::sync::oneshot::channel();
    let started = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| _ = sender.send(parse()));
    started.map_err(|error| format!("its parser could not start ({error}). Try again."))?;
    match tokio::time::timeout(limit, result).await {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => Err("its parser crashed, so it may be damaged. Save it again.".into()),
        Err(_) => {
            Err(format!("it was not read in {} s. Split it, or save it again.", limit.as_secs()))
        }
    }
}

#[tokio::test]
async fn a_parser_that_panics_or_hangs_is_an_error() {
    let crashed = contained::<()>(Duration::MAX, || panic!("on purpose")).await;
    assert!(crashed.unwrap_err().contains("crashed"));
    let (_never_sends, waits) = std::sync::mpsc::channel::<()>();
    let hung = contained(Duration::ZERO, move || waits.recv().map_err(|_| String::new())).await;
    assert!(hung.unwrap_err().contains("not read in 0 s"));
}
