//! Drives `new` and `reset` in a temporary checkout, which has the real template.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;
use xtask::files;

const EXERCISE: &str = "course/lessons/12-echo/exercise/exercise.rs";
const STARTER: &str = "fn echo() { todo!(); todo!() }\n";

/// A folder that holds the checkout, `course`.
struct Home(TempDir);

impl Home {
    fn downloaded() -> Home {
        let home = Home(TempDir::new().unwrap());
        let template = ["template", "template/src"].map(|it| files::root().join(it));
        let template = template.iter().flat_map(|folder| files::list(folder).unwrap());
        for file in template.chain([files::root().join("Cargo.lock")]).filter(|it| it.is_file()) {
            home.write(&format!("course/{}", files::shown(&file)), &files::read(&file).unwrap());
        }
        home.write("course/lessons/12-echo/Cargo.toml", "");
        home.write(EXERCISE, STARTER);
        home
    }

    fn cloned() -> Home {
        let home = Home::downloaded();
        home.git("init");
        home.commit();
        home
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        files::write(&self.path(path), text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        files::read(&self.path(path)).unwrap()
    }

    /// A command in the checkout, apart from the git settings of whoever runs the tests.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("course")).env("GIT_CONFIG_GLOBAL", self.path("none"));
        command.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
        command
    }

    fn git(&self, args: &str) {
        let output = self.command("git").args(args.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    fn commit(&self) {
        self.git("add .");
        self.git("-c user.name=test -c user.email=test@example.com commit -m work");
    }

    /// Runs xtask, checks its exit code and that it printed `expected`, and returns all it printed.
    #[track_caller]
    fn expect(&self, args: &[&str], code: i32, expected: &str) -> String {
        let mut xtask = self.command(env!("CARGO_BIN_EXE_xtask"));
        xtask.args(args).env("CARGO_MANIFEST_DIR", self.path("course/xtask"));
        let output = xtask.output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{printed}");
        assert!(printed.contains(expected), "{expected:?} is not in:\n{printed}");
        printed
    }
}

#[test]
fn new_writes_a_project_that_cargo_reads_and_that_holds_no_credential() {
    let home = Home::cloned();
    home.git("remote add origin https://me:secret@example.com/course.git");
    let printed = home.expect(&["new", "../My Bot"], 0, "cargo run");
    let manifest = home.read("My Bot/Cargo.toml");
    assert!(!format!("{printed}{manifest}").contains("secret"));
    assert_eq!(home.read("My Bot/src/main.rs"), home.read("course/template/src/main.rs"));

    let mut cargo = xtask::cargo::command("metadata");
    cargo.args(["--no-deps", "--offline", "--format-version=1"]).current_dir(home.path("My Bot"));
    let metadata: serde_json::Value =
        serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    let package = &metadata["packages"][0];
    assert_eq!(package["name"], "my-bot");
    let dependencies = package["dependencies"].as_array().unwrap().iter();
    let ours = dependencies.filter(|it| it["name"].as_str().unwrap().starts_with("agent-"));
    let sources: Vec<_> = ours.map(|it| &it["source"]).collect();
    assert_eq!(sources, ["git+https://example.com/course.git"]);
}

#[test]
fn new_depends_on_the_checkout_where_there_is_no_remote() {
    let home = Home::cloned();
    home.expect(&["new", "../bot"], 0, "file:///");
    assert!(home.read("bot/Cargo.toml").contains("agent-kit = { git = \"file:///"));

    let home = Home::downloaded();
    home.expect(&["new", "../bot"], 0, "git knows nothing");
    let manifest = home.read("bot/Cargo.toml");
    assert!(manifest.contains("agent-kit = { path = ") && !manifest.contains("../"), "{manifest}");
}

#[test]
fn new_overwrites_nothing_and_stays_out_of_the_checkout() {
    let home = Home::cloned();
    home.write("bot/src/main.rs", "mine");
    home.expect(&["new", "../bot"], 1, "main.rs exists");
    home.expect(&["new", "../bot/src/main.rs"], 1, "is a file");
    assert_eq!(home.read("bot/src/main.rs"), "mine");
    assert!(!home.path("bot/Cargo.toml").exists());

    for inside in ["bot", ".", "../course/a/b"] {
        home.expect(&["new", inside], 1, "inside the course");
    }
    home.expect(&["new"], 2, "cargo xtask new <FOLDER>");
    home.write("other/notes.txt", "mine");
    home.expect(&["new", "../other"], 0, "Made");
}

#[test]
fn the_template_optimises_what_the_course_does() {
    let read = |path| files::read(&files::root().join(path)).unwrap();
    let (course, template) = (read("Cargo.toml"), read("template/standalone.toml"));
    let optimised = course.lines().filter(|line| line.contains("opt-level"));
    let names: Vec<_> = optimised.filter_map(|line| line.split_once([' ', '.'])).collect();
    assert!(names.len() > 1);
    for (name, _) in names {
        assert!(template.contains(&format!("\n{name}.opt-level")), "add {name} to the template");
    }
}

#[test]
fn reset_restores_the_starter_and_keeps_each_attempt() {
    let home = Home::cloned();
    let copy = |number| EXERCISE.replace("exercise.rs", &format!("my-exercise-{number}.rs"));
    home.write("course/.progress/12-echo.status", "solved");
    for number in [1, 2] {
        home.write(EXERCISE, &format!("attempt {number}"));
        home.expect(&["reset", "12"], 0, &format!("my-exercise-{number}.rs"));
        assert_eq!(home.read(EXERCISE), STARTER);
    }
    assert_eq!([home.read(&copy(1)), home.read(&copy(2))], ["attempt 1", "attempt 2"]);
    home.expect(&["list"], 0, "not started");

    home.expect(&["reset", "echo"], 0, "the starter again");
    fs::remove_file(home.path(EXERCISE)).unwrap();
    home.expect(&["reset", "12"], 0, "the starter again");
    assert_eq!(home.read(EXERCISE), STARTER);
    assert!(!home.path(&copy(3)).exists());
}

#[test]
fn reset_looks_past_the_learners_commits() {
    let home = Home::cloned();
    home.write(EXERCISE, "fn echo() {}\n");
    home.commit();
    home.expect(&["reset", "12"], 0, "Your work is kept");
    assert_eq!(home.read(EXERCISE), STARTER);

    home.git("update-ref refs/remotes/origin/HEAD HEAD~");
    home.write(EXERCISE, "fn echo() { half(); todo!() }\n");
    home.commit();
    home.expect(&["reset", "12"], 0, "Your work is kept");
    assert_eq!(home.read(EXERCISE), STARTER);
}

#[test]
fn reset_changes_nothing_without_git() {
    let home = Home::downloaded();
    home.write(EXERCISE, "mine");
    home.expect(&["reset", "12"], 1, "nothing was changed");
    home.expect(&["reset"], 2, "cargo xtask reset <LESSON>");
    assert_eq!(home.read(EXERCISE), "mine");
}
