//! What the agent can reach, and what it is told of it.

use serde_json::json;

use crate::{Project, has, program::guidance::Guidance};

async fn expect_out_of_reach(project: &Project, path: &str, reason: &str) {
    has(project.read(path).await, reason);
    has(project.write(path, "changed").await, reason);
    has(project.edit(path, "secret", "changed").await, reason);
    has(project.call("list_files", json!({"path": path})).await, reason);
    has(project.call("search_files", json!({"pattern": "secret", "path": path})).await, reason);
}

#[tokio::test]
async fn no_path_leaves_the_folder() {
    let project = Project::with(&[("src/a", "fine"), ("../project-2/key", "secret")]);
    let absolute = project.above.path().join("project-2/key");
    let paths = ["..", "../project-2/key", "src/../../project-2/key", "new/../../new"];
    for path in paths.into_iter().chain(absolute.to_str()) {
        expect_out_of_reach(&project, path, "is not inside the folder").await;
    }
    expect_out_of_reach(&project, &"a/".repeat(100_000), "is over 1024 bytes").await;
    assert_eq!(project.get("../project-2/key"), "secret");
    assert!(!project.path("../new").exists());
    assert_eq!(project.read("./src/../src/a").await, "1|fine");
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_reaches_only_what_its_target_would() {
    let files = [("a", "fine"), (".env", "secret"), ("../outside/key", "secret")];
    let project = Project::with(&files);
    let link = |name, target| std::os::unix::fs::symlink(target, project.path(name)).unwrap();
    link("file", "../outside/key");
    link("folder", "../outside");
    link("dangling", "../outside/new");
    link("circle", "circle");
    link("settings", ".env");
    link("AGENTS.md", "../outside/key");
    link("b", "a");
    link("roundabout", "none/../folder/key");

    let paths = ["file", "folder/key", "folder/new", "dangling", "circle", "none/../folder/key"];
    for path in paths.into_iter().chain(["roundabout", "dangling/", "dangling/new"]) {
        expect_out_of_reach(&project, path, "is not inside the folder").await;
    }
    expect_out_of_reach(&project, "settings", "is private").await;
    assert!(!project.path("../outside/new").exists());
    assert_eq!(
        project.call("search_files", json!({"pattern": "secret"})).await,
        "No line matches."
    );
    let guidance = Guidance::read(&project.folder);
    assert_eq!((&*guidance.text, guidance.skipped.len()), ("", 1));

    assert_eq!(project.read("b").await, "1|fine");
    assert_eq!(project.edit("b", "fine", "better").await, "Saved a.");
    assert!(project.path("b").is_symlink());
}

#[tokio::test]
async fn private_and_ignored_files_are_neither_read_nor_written() {
    let private = [".env", "app/.env.local", ".git/config"];
    let ignored = ["target/out", "app/debug.log", "app/key.pem", "mine"];
    let project = Project::with(&[
        (".gitignore", "/target/\n*.log\n!keep.log\n"),
        ("app/.gitignore", "\u{feff}*.pem\r\n"),
        (".git/info/exclude", "mine\n"),
        ("keep.log", "fine"),
    ]);
    private.iter().chain(&ignored).for_each(|path| project.put(path, "secret"));

    for path in private.into_iter().chain([".git/hooks/pre-commit", ".GIT/config", "new/.env"]) {
        expect_out_of_reach(&project, path, "is private").await;
    }
    for path in ignored.into_iter().chain(["target", "target/new/file", "new.log"]) {
        expect_out_of_reach(&project, path, "git ignores").await;
    }
    assert_eq!(project.call("list_files", json!({})).await, ".gitignore\nkeep.log\napp/.gitignore");
    assert_eq!(
        project.call("search_files", json!({"pattern": "secret"})).await,
        "No line matches."
    );

    project.read(".gitignore").await;
    has(project.edit(".gitignore", "*.log\n", "").await, "ask the user");
    has(project.write("other/.gitignore", "!*.log\n").await, "ask the user");
}

#[tokio::test]
async fn the_rules_of_a_repository_above_the_folder_count() {
    let project = Project::with(&[("../.gitignore", "*.log\n"), ("a.log", "secret")]);
    project.put("../.git/HEAD", "");
    expect_out_of_reach(&project, "a.log", "git ignores").await;
}

#[tokio::test]
async fn a_long_file_is_read_in_pages_that_leave_no_line_out() {
    let text: String = (1..=2000).map(|number| format!("line {number}\n")).collect();
    let project = Project::with(&[("long", &text)]);
    let (mut lines, mut from) = (Vec::new(), Some(1));
    while let Some(line) = from {
        let page = project.call("read_file", json!({"path": "long", "from_line": line})).await;
        from = page.split_once("from_line ").map(|(_, n)| n[..n.len() - 2].parse::<u32>().unwrap());
        lines.extend(page.lines().filter(|line| !line.starts_with('[')).map(String::from));
    }
    assert_eq!(lines, (1..=2000).map(|n| format!("{n}|line {n}")).collect::<Vec<_>>());
    has(project.call("read_file", json!({"path": "long", "from_line": 2001})).await, "2000 lines");
    has(project.call("search_files", json!({"pattern": "line"})).await, "more lines. Narrow");
}

#[tokio::test]
async fn what_cannot_be_read_is_named_and_a_search_counts_it() {
    let project = Project::with(&[("src/a.rs", "one\r\ntwo\r\n"), ("b.rs", "two"), ("empty", "")]);
    project.put("latin", b"two caf\xe9");
    project.put("huge", "two ".repeat(1 << 20) + "!");

    has(project.read("latin").await, "latin is not UTF-8");
    has(project.read("huge").await, "4 MiB");
    has(project.read("src").await, "there is no file \"src\"");
    assert_eq!(project.read("empty").await, "The file is empty.");
    assert_eq!(
        project.call("search_files", json!({"pattern": "^two$"})).await,
        "b.rs:1: two\nsrc/a.rs:2: two\n[Files that could not be read as text: 2]"
    );
    assert_eq!(project.call("list_files", json!({"path": "src"})).await, "src/a.rs");
    has(project.call("search_files", json!({"pattern": "two("})).await, "unclosed group");
}

#[test]
fn only_a_skills_name_and_description_are_sent_and_a_broken_skill_is_named() {
    let folded =
        "\u{feff}---\r\nname: release\r\ndescription: >\r\n  Use to\r\n  release.\r\n---\r\nBODY";
    let project = Project::with(&[
        ("AGENTS.md", "Use tabs.\n"),
        (".agents/skills/release/SKILL.md", folded),
        (".agents/skills/a/SKILL.md", "No header."),
        (".agents/skills/b/SKILL.md", "---\nname: b\n---\n"),
        (".agents/skills/c/SKILL.md", "---\nname: &n c\ndescription: *n\n---\n"),
        (".agents/skills/d/SKILL.md", "---\nname: d\ndescription: Use: never\n---\n"),
    ]);
    let guidance = Guidance::read(&project.folder);
    assert_eq!(
        guidance.text,
        "\n\nThe project's AGENTS.md:\nUse tabs.\n\n\
         Skill release: Use to release. To use it, read .agents/skills/release/SKILL.md"
    );
    assert_eq!(guidance.skipped.len(), 4);
    let causes = ["between --- lines", "no description", "alias", "has a colon"];
    guidance.skipped.iter().zip(causes).for_each(|(why, cause)| has(why, cause));
}
