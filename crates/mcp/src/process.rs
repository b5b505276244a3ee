//! A server that is a child process: what it inherits, what it writes to stderr, and how it is
//! stopped.

use std::{
    io,
    process::{Command, Stdio},
    time::Duration,
};

use rmcp::transport::child_process::process_wrap::tokio::{self as wrap, ChildWrapper};
use tokio::{io::AsyncReadExt, process::ChildStderr, sync::oneshot, time::timeout};

use crate::{
    Error,
    connection::{Connection, Opened},
    lines::Lines,
    secrets::Secrets,
};

/// What a program needs to find its files and its language, on Unix and then on Windows.
const INHERITED: &str = "HOME LANG LC_ALL LC_CTYPE LOGNAME PATH SHELL TERM TMPDIR TZ USER \
    APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES \
    SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE";
const TIME_TO_EXIT: Duration = Duration::from_secs(2);
const STDERR_BYTES_KEPT: usize = 1_500;

pub(crate) async fn connect(
    command: Command,
    shows_stderr: bool,
    limit: Duration,
) -> Result<Opened, Error> {
    let server = format!("{:?}", command.get_program());
    let unavailable = |reason| Error::Unavailable { server: server.clone(), reason };
    let secrets = Secrets::of_command(&command);

    let mut family = spawn(command, shows_stderr).map_err(|error| {
        unavailable(format!("{error}. Check that the program is installed, and on the PATH"))
    })?;
    let pipes = family.0.stdout().take().zip(family.0.stdin().take()).expect("both are piped");
    let lines = Lines::new(pipes.0, pipes.1);
    let stderr = tokio::spawn(last_words(family.0.stderr().take()));

    match Connection::open(move || lines.clone(), secrets.clone(), limit).await {
        Ok((mut connection, tools)) => {
            connection.process = Some(family.live_until_dropped());
            Ok((connection, tools))
        }
        Err(mut reason) => {
            // Stop the process, since its stderr stays open until then.
            drop(family);
            if let Ok(Ok(said)) = timeout(TIME_TO_EXIT, stderr).await
                && !said.is_empty()
            {
                reason += &format!(". Its stderr ends:\n{}", secrets.fit_to_show(&said));
            }
            Err(unavailable(reason))
        }
    }
}

fn spawn(command: Command, shows_stderr: bool) -> io::Result<Family> {
    let given: Vec<_> =
        command.get_envs().map(|(name, value)| (name.to_owned(), value.map(Into::into))).collect();
    let inherited = INHERITED.split(' ').map(|name| (name.into(), std::env::var_os(name)));
    #[cfg(windows)]
    let command = crate::windows::find_script(command);
    let mut command = tokio::process::Command::from(command);
    command.env_clear();
    for (name, value) in inherited.chain(given) {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let stderr = if shows_stderr { Stdio::inherit() } else { Stdio::piped() };
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);

    let mut command = wrap::CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(wrap::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(wrap::JobObject);
    command.spawn().map(Family)
}

/// A process and all that it starts: under `npx` or `uvx`, the real server is a grandchild.
struct Family(Box<dyn ChildWrapper>);

impl Family {
    /// Once the returned value is dropped, the server has a moment to exit by itself.
    fn live_until_dropped(mut self) -> oneshot::Sender<()> {
        let (alive, dropped) = oneshot::channel();
        tokio::spawn(async move {
            let _ = dropped.await;
            let _ = timeout(TIME_TO_EXIT, self.0.wait()).await;
            drop(self);
        });
        alive
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        let _ = self.0.start_kill();
    }
}

/// Reads stderr to its end, since a server blocks when the pipe is full, and keeps the last lines.
async fn last_words(stderr: Option<ChildStderr>) -> String {
    let Some(mut stderr) = stderr else { return String::new() };
    let (mut kept, mut chunk, mut was_cut) = (Vec::new(), [0; 4096], false);
    while let Ok(read @ 1..) = stderr.read(&mut chunk).await {
        kept.extend_from_slice(&chunk[..read]);
        was_cut |= kept.len() > STDERR_BYTES_KEPT;
        kept.drain(..kept.len().saturating_sub(STDERR_BYTES_KEPT));
    }
    let text = String::from_utf8_lossy(&kept);
    // A word that was cut may be the end of a secret, which would no longer be recognised.
    let whole = text.trim_start_matches(|letter: char| was_cut && !letter.is_whitespace());
    whole.trim().to_owned()
}
