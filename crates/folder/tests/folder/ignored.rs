//! Exactly what git ignores is not read.

use std::collections::BTreeSet;

use agent_folder::{Error, Folder};
use proptest::{collection::vec, prelude::*, sample::select};

use crate::{Project, git, has, said};

const FOLDERS: &[&str] = &["", "", "a/", "a/b/", "A2/", "a/b/c/", "build/", "sp ace/"];
const FILES: &[&str] =
    &["x.log", "X.LOG", "y.txt", "z.js", "{y,z}.txt", "#n", "!n", ":n", "é.txt", "[x].log", "out"];
const PATTERNS: &[&str] = &[
    "*.log",
    "*.LOG",
    "*.{js,txt}",
    "{y,z}.txt",
    "/a",
    "a/",
    "a2",
    "b/",
    "a/*",
    "**/c",
    "a/**",
    "a/**/y.txt",
    "build",
    "out/",
    "\\#n",
    "#n",
    "\\!n",
    "[x-y].*",
    "[[:upper:]]*",
    "?.js ",
    "*",
    "é*",
    "sp ace",
    ":n",
    "!*.log",
    "!a/",
    "!*/",
    "!y.txt",
    "!/a/b",
    "[",
    "*.txt\r",
];

/// Where git can be told to ignore something.
const RULES: &[&str] =
    &[".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude", "../global-ignore"];

proptest! {
    #![proptest_config(testkit::seeded(60))]

    #[test]
    fn the_model_reads_exactly_what_git_check_ignore_allows(
        files in vec((select(FOLDERS), select(FILES), prop::bool::weighted(0.15)), 4..12),
        rules in vec(vec(select(PATTERNS), 0..4), RULES.len()),
        ignores_case: bool,
        opened_at in select(&["", "", "a/", "a/b/"][..]),
    ) {
        let project = Project::with(&[("a/b/here", "text")]);
        project.git(&["init", "--quiet"]);
        project.git(&["config", "core.ignorecase", &ignores_case.to_string()]);
        project.git(&["config", "core.excludesFile", "../global-ignore"]);
        RULES.iter().zip(rules).for_each(|(file, lines)| project.put(file, lines.join("\n") + "\n"));
        let mut names = BTreeSet::from(["a/b/here".to_owned()]);
        for (folder, file, is_tracked) in files {
            let name = format!("{folder}{file}");
            project.put(&name, "text");
            if is_tracked {
                project.git(&["--literal-pathspecs", "add", "--force", &name]);
            }
            names.insert(name);
        }

        let folder = match Folder::open(project.path(opened_at)) {
            Err(Error::IgnoredFolder(_)) => None,
            folder => Some(folder.unwrap()),
        };
        let listed = folder.iter().flat_map(|folder| folder.files(".").unwrap().files);
        let listed: Vec<_> = listed.map(|file| file.to_string()).collect();
        for name in names.iter().filter_map(|name| name.strip_prefix(opened_at)) {
            // Git looks for a name in its index as a pattern, which `[x].log` would be.
            let path = format!("./{name}");
            let is_tracked = !git(&project.path(opened_at), &["--literal-pathspecs", "ls-files", &path]).is_empty();
            let index = if name.contains('[') && !is_tracked { "--no-index" } else { "--index" };
            let is_allowed = git(&project.path(opened_at), &["check-ignore", index, &path]).is_empty();

            let is_read = folder.as_ref().is_some_and(|folder| folder.read(name).is_ok());
            prop_assert_eq!(is_read, is_allowed, "reading {}", name);
            prop_assert_eq!(listed.iter().any(|it| it == name), is_allowed, "listing {}", name);
        }
    }
}

#[test]
fn a_folder_that_is_no_repository_has_its_own_rules_and_none_from_above() {
    let ignored = ["target/out", "app/debug.log", "app/data.bin"];
    let project = Project::with(&[
        ("../.gitignore", "*"),
        (".gitignore", "/target/\n*.log\n!keep.log\n"),
        ("app/.gitignore", "\u{feff}*.bin\r\n"),
        ("keep.log", "fine"),
    ]);
    ignored.iter().for_each(|path| project.put(path, "secret"));
    for path in ignored.into_iter().chain(["target", "target/new/file", "new.log"]) {
        project.expect_out_of_reach(path, "git ignores");
    }
    assert_eq!(project.list(), [".gitignore", "keep.log", "app/.gitignore"]);
    assert!(!project.path(".git").exists());
}

#[test]
fn a_repository_inside_the_folder_has_its_own_rules() {
    let files = [(".gitignore", "*.log\n/hidden"), ("inner/a.log", ""), ("inner/mine", "")];
    let project = Project::with(&files);
    project.put("hidden/a", "secret");
    for folder in ["", "inner", "hidden"] {
        git(&project.path(folder), &["init", "--quiet"]);
    }
    project.put("inner/.git/info/exclude", "mine");
    assert_eq!(project.list(), [".gitignore", "inner/a.log"]);
    project.expect_out_of_reach("inner/mine", "git ignores");
    project.expect_out_of_reach("hidden/a", "git ignores");
}

#[test]
fn nothing_that_the_model_writes_widens_what_it_may_read() {
    let project = Project::with(&[(".gitignore", "*.log\n"), ("rules", "mine\n"), ("a", "!*\n")]);
    let hidden = ["config/a.log", "mine"];
    hidden.iter().for_each(|name| project.put(name, "secret"));
    project.git(&["init", "--quiet"]);
    project.git(&["config", "core.excludesFile", "rules"]);
    project.git(&["config", "include.path", "../shared-config"]);

    let plan = project.folder().after([]);
    for rules in [".gitignore", "config/.gitignore", "rules", "shared-config"] {
        project.read(rules);
        has(project.write(rules, "!*\n"), "ask the user");
        has(said(plan.delete(rules)), "ask the user");
        has(said(plan.rename(rules, "b")), "ask the user");
        has(said(plan.rename("a", rules)), "ask the user");
    }
    for marker in
        ["config/.jj", "config/.ignore", "config/HEAD", "config/refs/x", "config/objects/x"]
    {
        has(project.write(marker, "!*\n"), "Saved");
    }
    has(said(plan.rename("config", "other")), "a link or a folder");
    hidden.iter().for_each(|name| project.expect_out_of_reach(name, "git ignores"));

    // Nor does a command that changes the rules, though it can narrow them.
    project.put(".gitignore", "a\n");
    project.expect_out_of_reach("config/a.log", "git ignores");
    project.expect_out_of_reach("a", "git ignores");
    assert!(!project.list().contains(&"config/a.log".into()));
}
