//! Keeps a learner's builds short, by reading what Cargo would compile.

use std::collections::BTreeSet;

use xtask::cargo;

/// Each crate that `cargo tree FLAGS` lists, with its version and features.
fn crates(flags: &[&str]) -> BTreeSet<String> {
    let mut tree = cargo::command("tree");
    let output = tree.args(["--prefix=none", "--format={p} {f}"]).args(flags).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = String::from_utf8(output.stdout).unwrap();
    lines.lines().map(|line| line.trim_end_matches(" (*)").into()).collect()
}

/// A crate that gains a feature is compiled again, and so is all that depends on it.
#[test]
fn the_tests_turn_on_no_feature_that_the_lessons_lack() {
    let for_running = crates(&["--workspace", "--edges=no-dev"]);
    let for_testing = crates(&["--workspace"]);
    let compiled_twice: Vec<_> = for_running.difference(&for_testing).collect();
    assert!(
        compiled_twice.is_empty(),
        "a dev-dependency adds features to {compiled_twice:?}: ask for them in [dependencies] too"
    );
}

#[test]
fn only_lessons_with_a_store_compile_a_database_or_a_model_runtime() {
    let heavy_crates_of = |lesson| {
        let all = crates(&["--package", lesson, "--edges=no-dev"]);
        let heavy = ["mongodb ", "rusqlite ", "rten "].into_iter();
        heavy.filter(|name| all.iter().any(|line| line.starts_with(name))).count()
    };
    assert_eq!(heavy_crates_of("mongodb-vector-search"), 3);
    for lesson in ["web-search", "catalog-tool", "research-agent", "trip-planner"] {
        assert_eq!(heavy_crates_of(lesson), 0, "{lesson}");
    }
}
