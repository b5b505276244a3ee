//! `--local` from the command line, on the real model.

use std::process::Command;

use xtask::cargo;
use xtask::sandbox::isolated;

const QUESTION: &str = "What do the notes say about chain wax?";

/// The stdout and the stderr of a run that succeeds.
fn output(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{stderr}");
    (stdout, stderr)
}

#[test]
#[ignore = "needs the local model"]
fn a_local_run_is_traced_and_recorded_and_replays_without_the_model() {
    let folder = tempfile::tempdir().unwrap();
    let tape = folder.path().join("run.json");
    let args = ["--local", "--trace", QUESTION, "--record", tape.to_str().unwrap()];
    let (mut local, _folder) =
        isolated(&cargo::binary_for("research-agent", &args).unwrap()).unwrap();
    let (answer, notices) = output(local.args(args));
    assert!(answer.contains("Searches: 1"), "{answer}");
    assert!(notices.contains("often wrong") && notices.contains("Step 2"), "{notices}");
    assert!(std::fs::read_to_string(&tape).unwrap().contains("granite-4.0-350m at bd8a1497065c"));

    let (mut replay, _folder) = isolated(&cargo::binary("research-agent").unwrap()).unwrap();
    assert_eq!(output(replay.arg("--replay").arg(&tape)).0, answer);
}
