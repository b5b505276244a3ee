//! Each lesson's program stands alone: it compiles outside the workspace, on the published crates.

use std::path::Path;

use xtask::{cargo, files, lesson::Lesson};

/// What a learner may have to add to a project from `cargo xtask new`. Of the course's own code, only
/// lesson 12's desk is here, which lesson 14 serves.
const ADDED: &str = r#"
agent-citations = { path = "../crates/citations" }
agent-library = { path = "../crates/library", default-features = false }
agent-mcp = { path = "../crates/mcp" }
agent-stores = { path = "../crates/stores", features = ["sqlite"] }
agent-web = { path = "../crates/web" }
axum = { version = "0.8", default-features = false }
futures = "0.3"
hyper = { version = "1", features = ["http1", "server"] }
hyper-util = { version = "0.1", features = ["tokio"] }
ignore = "0.4"
process-wrap = { version = "11", features = ["tokio1"] }
rand = "0.9"
regex = "1"
reqwest = { version = "0.13", default-features = false, features = ["json", "native-tls"] }
rusqlite = { version = "0.44", default-features = false }
sha2 = "0.11"
similar = "2.7"
support-desk = { path = "../crates/../lessons/12-support-desk" }
tokio-util = { version = "0.7", features = ["rt"] }
tower-service = "0.3"
yaml-rust2 = { version = "0.13", default-features = false }
"#;

/// Copies a folder, except for the course's command line.
fn copy(from: &Path, to: &Path) {
    for path in files::list(from).unwrap().into_iter().filter(|path| !path.ends_with("cli")) {
        let copied = to.join(path.file_name().unwrap());
        if path.is_dir() {
            copy(&path, &copied);
        } else {
            files::write(&copied, &files::read(&path).unwrap()).unwrap();
        }
    }
}

#[test]
#[ignore = "needs a second build of the crates"]
fn each_lessons_program_compiles_in_a_project_of_its_own() {
    let (root, project) = (files::root(), tempfile::tempdir().unwrap());
    let (read, bins) =
        (|path| files::read(&root.join(path)).unwrap(), project.path().join("src/bin"));
    let manifest =
        read("template/Cargo.toml").replace("[dependencies]", &format!("[dependencies]{ADDED}"));
    let crates = format!("{}/", root.join("crates").display()).replace('\\', "/");
    let manifest = manifest.replace("../crates/", &crates) + &read("template/standalone.toml");
    files::write(&project.path().join("Cargo.toml"), &manifest).unwrap();
    files::write(&project.path().join("Cargo.lock"), &read("Cargo.lock")).unwrap();
    for lesson in Lesson::all().unwrap() {
        copy(&lesson.folder().join("src"), &bins.join(&lesson.name));
    }
    let by_hand = read("lessons/04-research-agent/src/by_hand.rs");
    files::write(&bins.join("by-hand.rs"), &by_hand).unwrap();

    let mut check = cargo::command("check");
    check.args(["--bins", "--keep-going", "--target-dir"]).arg(root.join("target"));
    assert!(cargo::succeeds(check.current_dir(&project)).unwrap(), "see Cargo's errors above");
}
