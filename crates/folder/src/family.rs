//! [`Family`]: a process and all that it starts. Killing only `cargo` would leave a test running.

use std::{io, process::ExitStatus};

use process_wrap::tokio::{self as wrap, ChildWrapper};
use tokio::process::Command;

/// Dropping it kills them all.
pub struct Family {
    first: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    watcher: Option<std::process::Child>,
}

impl Family {
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.first.wait().await
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        let _ = self.first.start_kill();
        // `wait` closes the watcher's input first.
        #[cfg(unix)]
        let _ = self.watcher.as_mut().map(std::process::Child::wait);
    }
}

/// Waits for the end of its input, which is a pipe from this process and so ends however this
/// process dies. Then it kills the process group `$0`, and every process that has the mark `$1`.
#[cfg(unix)]
const WATCHER: &str = r#"read line
    kill -s KILL -- "-$0"
    while [ "$1" ]; do
        marked=$(grep -ls "^Max file locks.* $1 " /proc/[0-9]*/limits | cut -d/ -f3)
        [ "$marked" = "$killed" ] && break
        kill -s KILL $marked
        killed=$marked
    done"#;

/// The shell waits for a line of input, so that it starts nothing before it is watched.
#[cfg(unix)]
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", r#"read line && exec sh -c "$0" </dev/null"#, line]);
    command
}

#[cfg(unix)]
impl Family {
    pub fn start(mut shell: Command) -> io::Result<Self> {
        use std::{io::Write, os::unix::process::CommandExt, process::Stdio};

        let (waiting, mut go) = io::pipe()?;
        shell.stdin(waiting);
        // A new session has no terminal, so the command cannot read the keyboard that way either.
        let first = wrap::CommandWrap::from(shell).wrap(wrap::ProcessSession).spawn()?;
        let id = first.id().ok_or(io::ErrorKind::NotFound)?;
        let mut family = Self { first, watcher: None };

        let mark = mark(id).map(|mark| mark.to_string());
        let mut watcher = std::process::Command::new("sh");
        watcher.args(["-c", WATCHER, &id.to_string()]).args(mark);
        watcher.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        // In a group of its own, Ctrl-C does not reach it.
        watcher.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        family.watcher = Some(watcher.spawn()?);
        go.write_all(b"\n")?;
        Ok(family)
    }
}

/// Gives a process a random number that all its descendants inherit, even those that leave its
/// group, lose their parent or clear their environment. It is kept as the limit on file locks,
/// which Linux lists in `/proc` and does not enforce.
#[cfg(target_os = "linux")]
fn mark(id: u32) -> Option<u64> {
    use std::hash::{BuildHasher, RandomState};

    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

    // If this program is itself such a command, the hard limit keeps the outer mark.
    let outer = getrlimit(Resource::Locks).maximum;
    // A small number could be some other process's real limit.
    let half = Some(outer.unwrap_or(1 << 62) / 2).filter(|&half| half > 1 << 40)?;
    let mark = half + RandomState::new().hash_one(id) % half;
    let limit = Rlimit { current: Some(mark), maximum: outer.or(Some(mark)) };
    prlimit(Some(Pid::from_raw(id.try_into().ok()?)?), Resource::Locks, limit).ok()?;
    Some(mark)
}

#[cfg(all(unix, not(target_os = "linux")))]
fn mark(_: u32) -> Option<u64> {
    None
}

#[cfg(windows)]
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

#[cfg(windows)]
impl Family {
    pub fn start(mut shell: Command) -> io::Result<Self> {
        shell.stdin(std::process::Stdio::null());
        Ok(Self { first: wrap::CommandWrap::from(shell).wrap(wrap::JobObject).spawn()? })
    }
}
