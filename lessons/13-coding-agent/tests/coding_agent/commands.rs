//! What a command gets, what is kept of it, and how it ends.

use std::{fs::File, io::Read, path::Path, time::Duration};

use nix::{
    sys::{
        signal::{Signal, kill},
        stat::Mode,
    },
    unistd::{Pid, mkfifo},
};
use serde_json::json;
use testkit::expect_lacks;

use crate::{Project, has, lesson::coding_agent, program::shell};

#[tokio::test]
async fn a_command_runs_in_the_folder_with_no_input_and_its_output_is_in_order() {
    let project = Project::with(&[("a", "one\n")]);
    let command = json!({"command": "cat a; echo two >&2; cat; echo three; exit 3"});
    assert_eq!(
        project.call("run_command", command).await,
        "It exited with code 3.\none\ntwo\nthree\n"
    );
}

#[tokio::test]
async fn long_output_loses_its_middle() {
    let result = Project::with(&[]).call("run_command", json!({"command": "seq 100000"})).await;
    assert!(result.starts_with("It exited with code 0.\n1\n2\n") && result.ends_with("\n100000\n"));
    has(&result, "[582895 bytes are left out here]");
}

#[test]
fn a_command_gets_no_key() {
    let lesson = coding_agent().env("GROQ_API_KEY", "secret-1").env("ANY_NAME", "secret-2");
    let lesson = lesson.file(".env", "OPENAI_API_KEY=secret-3");
    let outcome = lesson.run_typing(&["--call", "run_command", r#"{"command": "env"}"#], "yes\n");
    has(outcome.success(), "PATH=");
    has(&outcome.stderr, "not sandboxed");
    expect_lacks("the environment", "secret-", &outcome.stdout);
}

/// A grandchild that holds the pipe `alive` open. Only if it outlives the command does it write.
const SURVIVOR: &str = "exec 3>alive; (sleep 30; echo survived >&3) & echo started;";

/// Returns once the command has started. Reading the file ends once all its processes have.
fn watch(folder: &Path) -> std::thread::JoinHandle<File> {
    let pipe = folder.join("alive");
    mkfifo(&pipe, Mode::S_IRWXU).unwrap();
    std::thread::spawn(|| File::open(pipe).unwrap())
}

fn expect_no_survivor(mut alive: File) {
    assert_eq!(alive.read(&mut [0; 16]).unwrap(), 0, "a child outlived the command");
}

#[tokio::test]
async fn a_commands_children_end_with_it() {
    let stopped = "It was stopped at the time limit of 2 s.";
    for (rest, seconds, ending) in [("wait", 2, stopped), ("exit", 60, "It exited with code 0.")] {
        let project = Project::with(&[]);
        let (alive, command) = (watch(project.folder.root()), format!("{SURVIVOR} {rest}"));
        let ran = shell::run(&command, project.folder.root(), Duration::from_secs(seconds)).await;
        let ran = ran.unwrap();
        assert_eq!((&*ran.ending, &*ran.output), (ending, "started\n"));
        expect_no_survivor(alive.join().unwrap());
    }
}

#[test]
fn a_commands_children_end_with_the_agent_however_it_is_stopped() {
    stop_during_a_command(Signal::SIGINT, Some(130));
    stop_during_a_command(Signal::SIGTERM, None);
    stop_during_a_command(Signal::SIGKILL, None);
}

fn stop_during_a_command(signal: Signal, exit_code: Option<i32>) {
    let lesson = coding_agent();
    let (alive, call) = (watch(&lesson.path("")), json!({"command": format!("{SURVIVOR} wait")}));
    let args = ["--folder", ".", "--call", "run_command", &call.to_string()];
    let mut child = lesson.command(&args).spawn().unwrap();
    std::io::Write::write_all(child.stdin.as_mut().unwrap(), b"yes\n").unwrap();
    let alive = alive.join().unwrap();

    kill(Pid::from_raw(child.id() as i32), signal).unwrap();
    assert_eq!(child.wait().unwrap().code(), exit_code);
    expect_no_survivor(alive);
}

#[tokio::test]
async fn a_pipe_is_not_read() {
    let project = Project::with(&[]);
    mkfifo(&project.path("pipe"), Mode::S_IRWXU).unwrap();
    has(project.read("pipe").await, "there is no file");
}
