//! Runs a command with no input, no keys, a time limit, and a limit on the output that is kept.

use std::{env, io, io::Read, sync::Arc, thread, time::Duration};

use parking_lot::Mutex;
use tokio::{sync::oneshot, time::timeout};

use crate::{
    Error, Folder, Result,
    family::{Family, shell},
    screen::Screen,
    secret::without_own_keys,
    seen::Look,
};

/// The only environment variables that a command gets. A list of secrets to remove could miss one.
const INHERITED: &str = "HOME LANG LC_ALL LOGNAME PATH TMPDIR TZ USER \
    CARGO_HOME RUSTUP_HOME \
    APPDATA COMSPEC LOCALAPPDATA PATHEXT PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) \
    SYSTEMDRIVE SYSTEMROOT TEMP TMP USERPROFILE";

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    /// `None` if it was killed.
    pub exit_code: Option<i32>,
    /// How it ended, as a sentence.
    pub ending: String,
    /// What a terminal would show of its stdout and stderr, less the middle if that is long.
    pub output: String,
}

impl Folder {
    /// Runs `command` in the folder, **with no sandbox**. The processes that it starts are killed
    /// when it ends, at `limit`, or when this future is dropped.
    pub async fn run(&self, command: &str, limit: Duration) -> Result<Ran> {
        let _running = self.0.commands.read().await;
        let mut known = self.0.seen.lock().names();
        known.retain(|name| {
            let bytes = self.bytes(name).ok().flatten();
            bytes.is_some_and(|it| self.0.seen.lock().require(name, &it, Look::Skimmed).is_ok())
        });
        let ran = self.run_to_end(command, limit).await.map_err(Error::Command)?;
        // The model's own `cargo fmt` should not make it read each file again before an edit.
        for name in known {
            if let Ok(Some(bytes)) = self.bytes(&name) {
                self.0.seen.lock().mark(&name, &bytes, Look::Skimmed);
            }
        }
        Ok(ran)
    }

    /// Waits until each command has ended, or been cancelled and killed.
    pub async fn commands_ended(&self) {
        drop(self.0.commands.write().await);
    }

    async fn run_to_end(&self, line: &str, limit: Duration) -> io::Result<Ran> {
        let (mut reader, writer) = io::pipe()?;
        let mut command = shell(line);
        let inherited = INHERITED.split(' ').filter_map(|name| Some((name, env::var_os(name)?)));
        command.current_dir(self.root()).env_clear().envs(inherited);
        command.stdout(writer.try_clone()?).stderr(writer);
        let mut family = Family::start(command)?;

        let (screen, (done, is_done)) =
            (Arc::new(Mutex::new(Screen::default())), oneshot::channel());
        let filling = Arc::clone(&screen);
        thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(read @ 1..) = reader.read(&mut chunk) {
                filling.lock().write(&chunk[..read]);
            }
            done.send(())
        });

        let status = timeout(limit, family.wait()).await.ok().transpose()?;
        drop(family);
        // Do not wait long: a process that could not be killed may hold the pipe open for ever.
        let _ = timeout(Duration::from_secs(2), is_done).await;

        let exit_code = status.and_then(|status| status.code());
        let ending = match (status, exit_code) {
            (_, Some(code)) => format!("It exited with code {code}."),
            (Some(status), _) => format!("It was killed ({status})."),
            (None, _) => format!("It was stopped at the time limit of {} s.", limit.as_secs()),
        };
        // The screen hides keys too, but it takes a very long line in pieces, and can miss one.
        let output = without_own_keys(std::mem::take(&mut *screen.lock()).into_text());
        Ok(Ran { exit_code, ending, output })
    }
}
