//! Keeps a learner's builds short, by reading what Cargo would compile.

use std::collections::BTreeSet;
use std::path::Path;

use xtask::cargo::{self, LANGCHAIN_FEATURE, LOCAL_FEATURE, WITHOUT_LANGCHAIN};
use xtask::files;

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
    let for_running = crates(&[WITHOUT_LANGCHAIN, "--edges=no-dev"]);
    let for_testing = crates(&[WITHOUT_LANGCHAIN]);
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
        let heavy = ["mongodb ", "rusqlite ", "rten-gemm "].into_iter();
        heavy.filter(|name| all.iter().any(|line| line.starts_with(name))).count()
    };
    assert_eq!(heavy_crates_of("mongodb-vector-search"), 3);
    for lesson in ["web-search", "catalog-tool", "research-agent", "trip-planner"] {
        assert_eq!(heavy_crates_of(lesson), 0, "{lesson}");
    }
}

#[test]
fn the_local_model_is_compiled_only_when_asked_for_and_rebuilds_no_other_crate() {
    let has_candle = |all: &BTreeSet<String>| all.iter().any(|it| it.starts_with("candle-core "));
    let without = crates(&[WITHOUT_LANGCHAIN]);
    assert!(!has_candle(&without), "only agent-cli's `local` may depend on agent-local");

    for flag in [LOCAL_FEATURE, "--workspace"] {
        let with = crates(&[WITHOUT_LANGCHAIN, flag]);
        assert!(has_candle(&with));
        let changed = without.difference(&with).filter(|it| !it.starts_with("agent-cli "));
        let changed: Vec<_> = changed.collect();
        assert!(
            changed.is_empty(),
            "the local model adds features to {changed:?}: ask for them in crates/course/features"
        );
    }
}

#[test]
fn langchain_rust_is_compiled_only_when_asked_for_and_rebuilds_no_base_crate() {
    let has_it = |all: &BTreeSet<String>| all.iter().any(|it| it.starts_with("langchain-rust "));
    let without = crates(&[WITHOUT_LANGCHAIN]);
    let with = crates(&[WITHOUT_LANGCHAIN, LANGCHAIN_FEATURE]);
    assert!(!has_it(&without) && has_it(&with));

    // What these gain, such as HTTP/2, would slow everyone's first build.
    let allowed = ["hyper", "hyper-util", "reqwest", "tower", "bstr", "scraper", "text-splitter"];
    let others = without.difference(&with).filter(|it| !it.contains(['/', '\\']));
    let changed = others.filter(|it| !allowed.contains(&it.split(' ').next().unwrap()));
    let changed: Vec<_> = changed.collect();
    assert!(
        changed.is_empty(),
        "langchain-rust adds features to {changed:?}: ask for them in crates/course/features"
    );
}

#[test]
fn the_library_can_do_without_mongodb_and_the_readers() {
    let all = crates(&["--package=agent-library", "--no-default-features", "--edges=no-dev"]);
    for heavy in ["mongodb ", "anydoc ", "pdf-inspector ", "html5ever "] {
        assert!(!all.iter().any(|line| line.starts_with(heavy)), "{heavy}");
    }
}

#[test]
fn no_published_crate_compiles_langchain_rust_by_default() {
    for package in ["agent-kit", "agent-library", "agent-eval", "agent-mcp", "agent-local"] {
        let all = crates(&["--edges=no-dev", "--package", package]);
        assert!(!all.iter().any(|line| line.starts_with("langchain-rust ")), "{package}");
    }
}

#[test]
fn the_readmes_program_compiles_at_most_140_crates() {
    let all = crates(&["--edges=no-dev", "--package=agent-kit"]);
    // A crate is listed once for each set of features. The program itself is one more.
    let names: BTreeSet<Vec<_>> = all.iter().map(|it| it.split(' ').take(2).collect()).collect();
    assert!(names.len() < 140, "{}", names.len());
}

#[test]
fn the_web_service_adds_no_feature_to_other_lessons_and_opentelemetry_is_opt_in() {
    let all = crates(&[WITHOUT_LANGCHAIN]);
    assert!(!all.iter().any(|it| it.starts_with("opentelemetry")));

    let others = ["--workspace", "--exclude=agent-local", "--exclude=web-service"];
    let without = crates(&[&[WITHOUT_LANGCHAIN], &others[..]].concat());
    let changed: Vec<_> = without.difference(&all).collect();
    assert!(changed.is_empty(), "lesson 14 adds features to {changed:?}, which slows lesson 1");
}

/// A program for unit tests costs a second build of its crate, so a crate with none turns it off.
#[test]
fn a_crate_builds_its_unit_tests_if_and_only_if_it_has_some() {
    fn has_tests(path: &Path) -> bool {
        if path.is_dir() {
            return files::list(path).unwrap().iter().any(|it| has_tests(it));
        }
        let is_mark = |line: &str| line.starts_with("#[test]") || line.starts_with("#[tokio::test");
        files::read(path).is_ok_and(|text| text.lines().map(str::trim).any(is_mark))
    }
    for package in cargo::packages().unwrap() {
        let targets = package["targets"].as_array().unwrap().iter();
        let mut own = targets.filter(|target| target["kind"][0] != "test");
        let manifest = Path::new(package["manifest_path"].as_str().unwrap());
        assert_eq!(
            own.any(|target| target["test"] == true),
            has_tests(&manifest.with_file_name("src")),
            "set `test` under [lib] or [[bin]] in {}, to say whether its src has tests",
            manifest.display()
        );
    }
}
