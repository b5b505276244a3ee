//! What a command gets, and how it ends with the agent.

use std::{fs::File, io::Read};

use nix::{
    sys::{
        signal::{Signal, kill},
        stat::Mode,
    },
    unistd::{Pid, mkfifo},
};
use testkit::{Server, expect_lacks};

use crate::{HERE, coding_agent, command, has};

#[test]
fn a_command_gets_no_key() {
    let lesson = coding_agent().env("GROQ_API_KEY", "secret-1").env("ANY_NAME", "secret-2");
    let lesson = lesson.file(".env", "OPENAI_API_KEY=secret-3");
    let outcome = lesson.run_typing(&["--call", "run_command", r#"{"command": "env"}"#], "yes\n");
    has(outcome.success(), "PATH=");
    has(&outcome.stderr, "not sandboxed");
    expect_lacks("the environment", "secret-", &outcome.stdout);
}

#[test]
fn however_the_agent_is_stopped_its_command_ends_and_its_work_can_be_undone() {
    stop_during_a_command(Signal::SIGINT, Some(130));
    stop_during_a_command(Signal::SIGTERM, None);
    stop_during_a_command(Signal::SIGKILL, None);
}

fn stop_during_a_command(signal: Signal, exit_code: Option<i32>) {
    // The grandchild holds the pipe `alive` open. Only if it outlives the agent does it write.
    let setsid = if cfg!(target_os = "linux") { "setsid" } else { "" };
    let survivor = "sh -c 'exec >alive; sleep 30; echo survived'";
    let server = Server::start([command(&format!("echo two > a; {setsid} {survivor} & wait"))]);
    let lesson = coding_agent().file("a", "one");
    mkfifo(&lesson.path("alive"), Mode::S_IRWXU).unwrap();
    let args = [&["--live", "--base-url", server.url()], &HERE[..]].concat();
    let mut child = lesson.command(&args).spawn().unwrap();
    std::io::Write::write_all(child.stdin.as_mut().unwrap(), b"yes\n").unwrap();
    let mut alive = File::open(lesson.path("alive")).unwrap();

    kill(Pid::from_raw(child.id() as i32), signal).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), exit_code);
    assert_eq!(alive.read(&mut [0; 16]).unwrap(), 0, "a child outlived the agent");
    if signal == Signal::SIGINT {
        has(String::from_utf8_lossy(&output.stdout), "Changed: a.");
    }
    has(lesson.run(&["--folder", ".", "--undo"]).success(), "-two\n    +one");
}
