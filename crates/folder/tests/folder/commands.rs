//! What a command gets, what is kept of it, and how it ends.

use std::{fs::File, io::Read, process::Command, time::Duration};

use crate::{Project, has};

const AMPLE: Duration = Duration::from_secs(60);

async fn output(command: &str) -> String {
    Project::with(&[]).folder().run(command, AMPLE).await.unwrap().output
}

#[tokio::test]
async fn a_command_runs_in_the_folder_with_no_input_and_its_output_is_in_order() {
    let project = Project::with(&[("a", "one\n")]);
    let ran = project.folder().run("cat a; echo two >&2; cat; echo three; exit 3", AMPLE).await;
    let ran = ran.unwrap();
    assert_eq!((ran.exit_code, &*ran.output), (Some(3), "one\ntwo\nthree\n"));
}

#[tokio::test]
async fn long_output_loses_its_middle() {
    let lines = output("seq 100000").await;
    assert!(lines.starts_with("1\n2\n") && lines.ends_with("\n100000\n"));
    has(lines, "[582895 bytes are left out here]");
    has(output("seq 100000 | tr '\\n' ' '").await, "[582895 bytes are left out here]");
}

#[tokio::test]
async fn the_output_is_what_a_terminal_would_show_at_the_end() {
    for (printed, shown) in [
        (r"\033[1;31merror\033[0m: é\tb\r\n", "error: é\tb\n"),
        (r"10%%\r100%%\r\033[Kdone\n", "done\n"),
        (r"a 1\nb 1\n\033[2A\033[2Ka 2\n\033[2Kb 2\n", "a 2\nb 2\n"),
        (r"\033]0;title\007|\b/\b-", "-"),
    ] {
        assert_eq!(output(&format!("printf '{printed}'")).await, shown);
    }
    assert_eq!(output(r"printf '\r%s of 5000' $(seq 5000)").await, "5000 of 5000");
}

#[tokio::test]
async fn the_models_own_command_does_not_stop_its_next_edit() {
    let project = Project::with(&[("a", "one\n"), ("b", "one\n")]);
    assert_eq!([project.read("a"), project.read("b")], ["one\n"; 2]);
    let change = project.folder().after([]).replace("a", "one", "1", false);
    project.put("b", "one, mine\n");
    project.folder().run("echo two >> a", AMPLE).await.unwrap();

    project.make(change);
    assert_eq!(project.get("a"), "1\ntwo\n");
    has(project.write("a", "all new"), "read a before");
    has(project.edit("b", "one", "1"), "has changed since");
}

/// Ways to start a process. All but the first leave the command's process group.
#[cfg(target_os = "linux")]
const STARTS: &[&str] = &["", "timeout 40", "setsid", "setsid -f env -i"];
#[cfg(not(target_os = "linux"))]
const STARTS: &[&str] = &[""];

#[derive(Debug, Clone, Copy)]
enum End {
    Exit,
    TimeLimit,
    Cancelled,
}

#[tokio::test]
async fn no_process_outlives_its_command() {
    for end in [End::Exit, End::TimeLimit, End::Cancelled] {
        // Each holds the pipe `alive` open, and writes more than a dot only if it survives.
        let survivor = "sh -c 'printf . >&3; touch $0; sleep 30; echo survived >&3'";
        let mut command = String::from("exec 3>alive;");
        for (index, start) in STARTS.iter().enumerate() {
            command += &format!("({start} {survivor} up-{index} >/dev/null 2>&1 &);");
            command += &format!("until [ -e up-{index} ]; do sleep 0.01; done;");
        }
        let project = Project::with(&[]);
        Command::new("mkfifo").arg(project.path("alive")).status().unwrap();
        has(project.read("alive"), "there is no file");
        let pipe = project.path("alive");
        let started = tokio::task::spawn_blocking(|| {
            let mut alive = File::open(pipe).unwrap();
            alive.read_exact(&mut [0; STARTS.len()]).unwrap();
            alive
        });

        let (folder, endless) = (project.folder(), format!("{command} echo started; sleep 60"));
        let alive = match end {
            End::Exit => {
                assert_eq!(folder.run(&command, AMPLE).await.unwrap().exit_code, Some(0));
                started.await
            }
            End::TimeLimit => {
                let ran = folder.run(&endless, Duration::from_secs(3)).await.unwrap();
                let expected = ("It was stopped at the time limit of 3 s.", "started\n");
                assert_eq!((&*ran.ending, &*ran.output), expected);
                started.await
            }
            End::Cancelled => tokio::select! {
                ran = folder.run(&endless, AMPLE) => panic!("it ended: {ran:?}"),
                alive = started => alive,
            },
        };
        assert_eq!(std::io::read_to_string(alive.unwrap()).unwrap(), "", "after {end:?}");
    }
}
