//! Each project that `new` writes stands alone: it compiles and runs outside the workspace.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use testkit::{Server, chat, expect_contains};
use xtask::new::{Source, new};
use xtask::{cargo, files, lesson::Lesson};

/// Writes a project called `name`, on the crates as they are in this checkout.
fn project(home: &TempDir, name: &str, from: Option<&Lesson>) -> PathBuf {
    let folder = home.path().join(name);
    new(&folder, from, &Source::Folder(files::root())).unwrap();
    folder
}

/// Cargo in `project`. All the projects share the course's target folder, and so what is compiled.
fn cargo_in(project: &Path, subcommand: &str) -> Command {
    let mut cargo = cargo::command(subcommand);
    let target = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    cargo.current_dir(project).arg("--target-dir").arg(files::root().join(target));
    cargo
}

#[test]
fn a_project_from_a_lesson_has_its_program_and_a_manifest_that_cargo_reads() {
    let home = TempDir::new().unwrap();
    for lesson in Lesson::all().unwrap() {
        let folder = project(&home, &format!("from-{}", lesson.number), Some(&lesson));
        let main = |folder: &Path| files::read(&folder.join("src/main.rs")).unwrap();
        assert_eq!(main(&folder), main(&lesson.folder()));
        assert!(!folder.join("exercise").exists() && !folder.join("tests").exists());

        let mut read = cargo::command("metadata");
        read.args(["--no-deps", "--offline", "--format-version=1"]).current_dir(folder);
        let output = read.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

/// Each is compiled alone, since together one could borrow a feature that another turns on.
#[test]
#[ignore = "needs a second build of the crates"]
fn a_project_from_each_lesson_builds() {
    let home = TempDir::new().unwrap();
    let mut lessons = Lesson::all().unwrap();
    lessons.retain(|lesson| {
        let folder = project(&home, &format!("from-{}", lesson.number), Some(lesson));
        !cargo::succeeds(&mut cargo_in(&folder, "build")).unwrap()
    });
    assert!(lessons.is_empty(), "these do not build: {lessons:?}. See Cargo's errors above");
}

#[test]
#[ignore = "needs a second build of the crates"]
fn a_project_runs_scripted_played_and_live() {
    let home = TempDir::new().unwrap();
    for (from, tool, arguments, result) in [
        (None, "find_order", r#"{"order": 17}"#, "a helmet"),
        (Some("1"), "web_search", r#"{"query": "things to do in Paris"}"#, "Eiffel"),
        (Some("4"), "search_notes", r#"{"topic": "chain wax"}"#, "lasts longer"),
        (Some("7"), "search_travel", r#"{"city": "Paris", "kind": "sight"}"#, "Louvre"),
    ] {
        let (name, lesson) = (format!("run-{}", from.unwrap_or("0")), from.map(str::parse));
        let folder = project(&home, &name, lesson.transpose().unwrap().as_ref());
        let binary = cargo::built(&name, &mut cargo_in(&folder, "build")).unwrap();
        let hit = serde_json::json!({"results": [{"content": "The Eiffel Tower."}]});
        let tavily = Server::start([testkit::Reply::json(&hit)]);
        let program = testkit::lesson(binary).env("TAVILY_BASE_URL", tavily.url());
        program.run(&[]).success();

        let played = program.run_typing(&["--play", "Why?"], &format!("{tool} {arguments}\nSo.\n"));
        expect_contains("the output", "│ So.", played.success());
        expect_contains("what the player reads", result, &played.stderr);

        let call = chat::call(tool, arguments.parse().unwrap());
        let server = Server::start([call, chat::answer("So.")]);
        let args: &[&str] = if from == Some("1") { &["--ask", "Why?"] } else { &["Why?"] };
        expect_contains("the output", "│ So.", program.run_live(&server, args).success());
        expect_contains("what the model reads", result, server.requests()[1].said_by("tool")[0]);
    }
}
