//! Reads a person's answer. On a terminal, only what is typed after a question answers it.

use std::{
    io::{IsTerminal, Write, stderr, stdin},
    time::Duration,
};

use tokio::time::sleep;

use crate::{note, prompt};

/// A key that was pressed twice at the last question arrives within this time.
const PAUSE: Duration = Duration::from_millis(400);

/// Prints `question`, and reads a line. `None` if the input has ended.
pub async fn ask(question: &str) -> Option<String> {
    if stdin().is_terminal() {
        return ask_on_terminal(question).await;
    }
    // Piped answers are written ahead on purpose.
    prompt(question);
    // No terminal echoes them.
    read_line().await.inspect(|line| note!("> {line}"))
}

#[cfg(unix)]
async fn ask_on_terminal(question: &str) -> Option<String> {
    use nix::{
        errno::Errno,
        poll::{PollFd, PollFlags, poll},
        sys::termios::{FlushArg, tcflush},
    };
    use std::os::fd::AsFd;

    sleep(PAUSE).await;
    tcflush(stdin(), FlushArg::TCIFLUSH).ok()?;
    invite(question);
    // Wait for a line before reading. A read cannot be cancelled, and would take the next prompt's
    // line.
    let has_line = || poll(&mut [PollFd::new(stdin().as_fd(), PollFlags::POLLIN)], 0_u8);
    while matches!(has_line(), Ok(0) | Err(Errno::EINTR)) {
        sleep(Duration::from_millis(20)).await;
    }
    read_line().await
}

/// There is no call here to discard what was typed ahead, so those lines are read and dropped.
#[cfg(not(unix))]
async fn ask_on_terminal(question: &str) -> Option<String> {
    loop {
        let mut line = std::pin::pin!(read_line());
        tokio::select! {
            early = &mut line => drop(early?),
            () = sleep(PAUSE) => {
                invite(question);
                return line.await;
            }
        }
    }
}

/// Prints `question`, and the mark after which to type.
fn invite(question: &str) {
    prompt(question);
    let _ = write!(stderr(), "> ");
}

async fn read_line() -> Option<String> {
    tokio::task::spawn_blocking(|| stdin().lines().next()?.ok()).await.ok()?
}
