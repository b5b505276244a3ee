//! Runs a command with no input, no keys, a time limit, and a limit on the output that is kept.

use std::{
    env,
    io::{self, PipeReader, PipeWriter, Read},
    path::Path,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use process_wrap::tokio::{self as wrap, ChildWrapper};
use tokio::{
    process::Command,
    sync::{RwLock, oneshot},
    time::timeout,
};

/// The only environment variables that a command gets. A list of secrets to remove could miss one.
const INHERITED: &str = "HOME LANG LC_ALL LOGNAME PATH TMPDIR TZ USER \
    CARGO_HOME RUSTUP_HOME \
    APPDATA COMSPEC LOCALAPPDATA PATHEXT PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) \
    SYSTEMDRIVE SYSTEMROOT TEMP TMP USERPROFILE";
/// How much to keep from each end of the output. The first error is at the start, and the summary
/// at the end.
const END_BYTES: usize = 3_000;

/// Runs the command in `$0`, beside a watcher that waits for the end of its input. That input is a
/// pipe from this process, so however this process dies, the watcher kills the command.
#[cfg(unix)]
const WATCHED: &str = r#"exec 3<&0 </dev/null
    ( (read line <&3; kill -KILL 0) >/dev/null 2>&1 & )
    exec sh -c "$0" 3<&-"#;

static RUNNING: RwLock<()> = RwLock::const_new(());

pub struct Ran {
    /// `None` if it was killed.
    pub exit_code: Option<i32>,
    /// How it ended, as a sentence.
    pub ending: String,
    /// Its stdout and stderr, in the order in which they were written.
    pub output: String,
}

pub async fn run(command: &str, folder: &Path, limit: Duration) -> io::Result<Ran> {
    let _running = RUNNING.read().await;
    let (mut reader, writer) = io::pipe()?;
    let (watched, _alive) = io::pipe()?;
    let mut family = start(command, folder, watched, writer)?;

    let (ends, (done, is_done)) = (Arc::new(Mutex::new(Ends::default())), oneshot::channel());
    let filling = Arc::clone(&ends);
    thread::spawn(move || {
        let mut chunk = [0; 8192];
        while let Ok(read @ 1..) = reader.read(&mut chunk) {
            filling.lock().unwrap().push(&chunk[..read]);
        }
        done.send(())
    });

    let status = timeout(limit, family.0.wait()).await.ok().transpose()?;
    drop(family);
    // Do not wait long: a daemon that escaped the kill may hold the pipe open for ever.
    let _ = timeout(Duration::from_secs(2), is_done).await;

    let exit_code = status.and_then(|status| status.code());
    let ending = match (status, exit_code) {
        (_, Some(code)) => format!("It exited with code {code}."),
        (Some(status), _) => format!("It was killed ({status})."),
        (None, _) => format!("It was stopped at the time limit of {} s.", limit.as_secs()),
    };
    let output = ends.lock().unwrap().text();
    Ok(Ran { exit_code, ending, output })
}

/// Waits until each cancelled command has been killed. Call it before `std::process::exit`.
pub async fn wait_for_all() {
    drop(RUNNING.write().await);
}

#[cfg_attr(windows, allow(unused_variables))]
fn start(line: &str, folder: &Path, watched: PipeReader, output: PipeWriter) -> io::Result<Family> {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    #[cfg(unix)]
    command.args(["-c", WATCHED, line]).stdin(watched);
    #[cfg(windows)]
    command
        .args(["/D", "/S", "/C"])
        .raw_arg(format!("\"{line}\""))
        .stdin(std::process::Stdio::null());
    let inherited = INHERITED.split(' ').filter_map(|name| Some((name, env::var_os(name)?)));
    command.current_dir(folder).env_clear().envs(inherited);
    command.stdout(output.try_clone()?).stderr(output);

    let mut command = wrap::CommandWrap::from(command);
    // A new session has no terminal, so the command cannot read the keyboard that way either.
    #[cfg(unix)]
    command.wrap(wrap::ProcessSession);
    #[cfg(windows)]
    command.wrap(wrap::JobObject);
    command.spawn().map(Family)
}

/// A process and all that it starts. Killing only `cargo` would leave a looping test running.
struct Family(Box<dyn ChildWrapper>);

impl Drop for Family {
    fn drop(&mut self) {
        let _ = self.0.start_kill();
    }
}

/// The two ends of an output of any length.
#[derive(Default)]
struct Ends {
    kept: Vec<u8>,
    dropped: u64,
}

impl Ends {
    fn push(&mut self, bytes: &[u8]) {
        self.kept.extend(bytes);
        if self.kept.len() > 2 * END_BYTES {
            self.dropped += self.kept.drain(END_BYTES..self.kept.len() - END_BYTES).len() as u64;
        }
    }

    fn text(&self) -> String {
        if self.dropped == 0 {
            return String::from_utf8_lossy(&self.kept).into();
        }
        let [start, end] =
            [&self.kept[..END_BYTES], &self.kept[END_BYTES..]].map(String::from_utf8_lossy);
        format!("{start}\n[{} bytes are left out here]\n{end}", self.dropped)
    }
}
