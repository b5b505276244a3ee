//! Drives the real `xtask` binary on a course of one tiny lesson, in a temporary folder.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const MANIFEST: &str = r#"
package = { name = "echo", edition = "2024" }
test = [
    { name = "echo-exercise", path = "exercise/exercise.rs", test = false },
    { name = "echo-solution", path = "exercise/solution.rs" },
]
"#;

const MAIN: &str = r#"fn main() {
    println!("{:?}", std::env::args().skip(1).collect::<Vec<_>>());
    eprintln!("key: {}, in 12 ms", std::env::var("GROQ_API_KEY").is_ok());
    std::process::exit(3);
}
"#;

const CHECKS: &str = r#"
#[test]
fn rule_1_keeps_zero() { assert!(super::double(0) == 0) }
#[test]
fn rule_2_doubles_three() { assert!(super::double(3) == 6, "actual: {}", super::double(3)) }
"#;

const SNAPSHOT: &str = "xtask/tests/snapshots/01-echo.snap";
const PENDING: &str = "xtask/tests/snapshots/01-echo.snap.new";

struct Course(TempDir);

impl Course {
    fn new() -> Course {
        let course = Course(TempDir::new().unwrap());
        course.write("Cargo.toml", "workspace = { members = ['lessons/*'], resolver = '3' }");
        course.write("lessons/01-echo/Cargo.toml", MANIFEST);
        course.write("lessons/01-echo/src/main.rs", MAIN);
        course.write("lessons/01-echo/exercise/checks.rs", CHECKS);
        course.write("lessons/01-echo/exercise/hints.md", "## Hint 1\nAdd.\n## Hint 2\nTwice.\n");
        course.answer("exercise", "todo!(\"{n}\")");
        course.answer("solution", "n + n");
        course.write(SNAPSHOT, "---\nsource: a.rs\n---\nold\n");
        course
    }

    fn answer(&self, name: &str, body: &str) {
        let code = format!("fn double(n: u32) -> u32 {{ {body} }}\nmod checks;\n");
        self.write(&format!("lessons/01-echo/exercise/{name}.rs"), &code);
    }

    fn write(&self, path: &str, text: &str) {
        xtask::files::write(&self.0.path().join(path), text).unwrap();
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(path)).ok()
    }

    /// Runs xtask, checks its exit code and that it printed `expected`, and returns its stdout.
    #[track_caller]
    fn expect(&self, args: &str, stdin: &str, code: i32, expected: &str) -> String {
        self.write("stdin", stdin);
        let output = Command::new(env!("CARGO_BIN_EXE_xtask"))
            .args(args.split(' '))
            .stdin(fs::File::open(self.0.path().join("stdin")).unwrap())
            .env("CARGO_MANIFEST_DIR", self.0.path().join("xtask"))
            .env("CARGO_TARGET_DIR", self.0.path().join("target"))
            // This course links no OpenSSL, so xtask need not look for one.
            .env("OPENSSL_DIR", "unused")
            .envs([("GROQ_API_KEY", "key"), ("RUST_BACKTRACE", "1"), ("NO_COLOR", "1")])
            .output()
            .unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let printed = format!("{stdout}{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(output.status.code(), Some(code), "{printed}");
        assert!(printed.contains(expected), "{expected:?} is not in:\n{printed}");
        stdout
    }
}

#[test]
fn run_passes_on_arguments_variables_and_the_exit_code() {
    let course = Course::new();
    for lesson in ["1", "01", "echo"] {
        let stdout = course.expect(&format!("run {lesson} -- a --help"), "", 3, "key: true");
        assert_eq!(stdout, "[\"a\", \"--help\"]\n");
    }
    course.expect("run", "", 1, "01-echo failed");
}

#[test]
fn a_bare_run_ends_by_saying_where_to_start() {
    let course = Course::new();
    course.write("lessons/01-echo/src/main.rs", "fn main() {}");
    course.expect("run", "", 0, "Where to start ==\nRead lessons/01-echo/README.md");
}

#[test]
fn wrong_usage_exits_with_2_and_says_what_to_type() {
    let course = Course::new();
    course.expect("run 9", "", 2, "cargo xtask list");
    course.expect("run echo --live", "", 2, "use '-- --live'");
    course.expect("check", "", 2, "cargo xtask check <LESSON>");
    course.expect("snyc", "", 2, "'sync'");
}

#[test]
fn check_follows_the_learner_from_the_starter_to_solved() {
    let course = Course::new();
    course.expect("check 1", "", 1, "Not started yet");
    course.expect("check 1 --solution", "", 0, "keeps every rule");
    course.expect("list", "", 0, "01-echo  not started");

    course.answer("exercise", "n +");
    course.expect("check 1", "", 1, "expected expression");
    course.answer("exercise", "n * n");
    course.expect("check 1", "", 1, "Rule 2 of 2 fails: doubles three.\n\nactual: 9\n\nFor a hint");
    course.expect("list", "", 0, "01-echo  started");
    course.answer("exercise", "std::process::exit(n as i32)");
    course.expect("check 1", "", 1, "Rule 1 of 2 fails");

    course.answer("exercise", "n * 2");
    course.expect("check 1", "", 0, "That was the last lesson");
    course.expect("list", "", 0, "01-echo  solved");
}

#[test]
fn hint_gives_one_more_each_time() {
    let course = Course::new();
    assert!(!course.expect("hint 1", "", 0, "Hint 1 of 2\nAdd.").contains("Twice"));
    course.expect("hint 1", "", 0, "Hint 2 of 2\nTwice.");
    course.expect("hint 1", "", 0, "solution.rs");
}

#[test]
fn review_changes_the_snapshot_and_the_prose_only_on_accept() {
    let course = Course::new();
    let changed = "---\nsource: a.rs\nassertion_line: 7\n---\nnew\n";
    let prose = "<!-- output: 01 -->\n```text\nold\n```\n";
    course.write("README.md", prose);
    course.write(PENDING, changed);

    course.expect("review", "", 1, "review --accept");
    course.expect("review", "what?\ns\n", 0, "-old\n+new");
    course.expect("review", "r\n", 0, "Rejected");
    course.expect("review", "", 0, "Nothing to review");
    assert!(course.read(SNAPSHOT).unwrap().ends_with("old\n"));
    assert_eq!(course.read("README.md").unwrap(), prose);

    course.write(PENDING, changed);
    course.expect("review", "a\n", 0, "Updated README.md");
    assert_eq!(course.read(SNAPSHOT).unwrap(), "---\nsource: a.rs\n---\nnew\n");
    assert_eq!(course.read("README.md").unwrap(), prose.replace("old", "new"));
    assert_eq!(course.read(PENDING), None);
}

#[test]
fn sync_fills_what_check_calls_stale() {
    let course = Course::new();
    let page = |source: &str, run: &str| {
        format!(
            "<!-- source: lessons/01-echo/src/main.rs from \"exit\" -->\n```rust\n{source}```\n\n\
             <!-- run: 01 'a b' c -->\n```text\n{run}```\n"
        )
    };
    course.write("docs/page.md", &page("", ""));
    course.expect("sync --check", "", 1, "docs/page.md:2: this block is stale");
    assert_eq!(course.read("docs/page.md").unwrap(), page("", ""));

    course.expect("sync", "", 0, "Updated docs/page.md");
    let filled = page("std::process::exit(3);\n", "[\"a b\", \"c\"]\nkey: false, in … ms\n");
    assert_eq!(course.read("docs/page.md").unwrap(), filled);
    course.expect("sync --check", "", 0, "up to date");
}

#[test]
fn sync_refuses_uncompiled_rust_and_broken_links() {
    let course = Course::new();
    course.write("lessons/01-echo/README.md", "```rust,ignore\nlet x;\n```\n");
    course.expect("sync --check", "", 1, "README.md:1: nothing compiles this Rust block");
    course.write("lessons/01-echo/README.md", "# Echo\n\n[next](../02-gone)\n");
    course.expect("sync --check", "", 1, "README.md:3: the link to ../02-gone is broken");
}
