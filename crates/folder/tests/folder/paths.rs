//! What the model can reach.

use std::fs;

use crate::{Project, has, said};

#[test]
fn no_path_leaves_the_folder() {
    let project = Project::with(&[("src/a", "fine"), ("../project-2/key", "secret")]);
    let absolute = project.above.path().join("project-2/key");
    let paths = ["..", "../project-2/key", "src/../../project-2/key", "new/../../new"];
    for path in paths.into_iter().chain(absolute.to_str()) {
        project.expect_out_of_reach(path, "is not inside the folder");
        assert!(project.folder().files(path).is_err());
        has(said(project.folder().after([]).rename("src/a", path)), "is not inside the folder");
    }
    project.expect_out_of_reach(&"a/".repeat(100_000), "is over 1024 bytes");
    project.expect_out_of_reach("a\nb", "control character");
    assert_eq!(project.get("../project-2/key"), "secret");
    assert!(!project.path("../new").exists());
    assert_eq!(project.read("./src/../src/a"), "fine");
    assert_eq!(project.read(project.path("src/a").to_str().unwrap()), "fine");
}

#[cfg(unix)]
#[test]
fn a_link_reaches_only_what_its_target_would() {
    let project = Project::with(&[("a", "fine"), (".env", "secret"), ("../outside/key", "secret")]);
    project.link("file", "../outside/key");
    project.link("folder", "../outside");
    project.link("dangling", "../outside/new");
    project.link("circle", "circle");
    project.link("settings", ".env");
    project.link("b", "a");
    project.link("prod.env", "a");
    project.link("roundabout", "none/../folder/key");

    let paths = ["file", "folder/key", "folder/new", "dangling", "circle", "none/../folder/key"];
    for path in paths.into_iter().chain(["roundabout", "dangling/", "dangling/new"]) {
        project.expect_out_of_reach(path, "is not inside the folder");
    }
    project.expect_out_of_reach("settings", "is private");
    project.expect_out_of_reach("prod.env", "is private");
    assert!(!project.path("../outside/new").exists());
    assert_eq!(project.list(), ["a"]);

    assert_eq!(project.read("b"), "fine");
    assert_eq!(project.edit("b", "fine", "better"), "Saved a.");
    assert!(project.path("b").is_symlink());
    has(said(project.folder().after([]).delete("b")), "is a link");
}

#[cfg(unix)]
#[test]
fn a_link_that_is_swapped_in_after_the_check_is_not_followed() {
    for (swapped, target) in [("src", "../outside"), ("src", ".aws"), ("src/a", "../.aws/a")] {
        let files = [("src/a", "fine"), ("../outside/a", "secret"), (".aws/a", "secret")];
        let project = Project::with(&files);
        let checked = project.folder().check("src/a").unwrap();
        project.read("src/a");
        let change = project.folder().after([]).write("src/a", "changed");
        fs::rename(project.path(swapped), project.path("gone")).unwrap();
        project.link(swapped, target);

        assert!(project.folder().skim(&checked, |text| panic!("it read {text}")).is_err());
        has(project.make(change), "Error");
        assert_eq!([project.get("../outside/a"), project.get(".aws/a")], ["secret"; 2]);
    }
}

#[test]
fn a_file_that_may_hold_a_secret_needs_a_persons_yes() {
    let private = ".env app/.env.local .envrc prod.env prod.env.bak .npmrc id_rsa keys/id_ed25519_work \
        .git-credentials .aws/credentials .ssh/config tls/Server.KEY config/secrets.yml \
        client_secret_1.json .cargo/credentials.toml terraform.tfstate.backup";
    let ordinary =
        ["id_rsa.pub", "src/credentials.go", "src/env.rs", "src/key.rs", "src/secrets.rs"];
    let project = Project::with(&ordinary.map(|name| (name, "-----BEGIN PRIVATE KEY-----")));
    private.split(' ').for_each(|name| project.put(name, "secret"));

    assert_eq!(project.list(), ordinary);
    ordinary.iter().for_each(|name| has(project.read(name), "BEGIN"));
    let key = format!(r#"{{"key": "-----BEGIN RSA PRIVATE KEY-----\n{}"}}"#, "A".repeat(64));
    project.put("deploy.json", key + " secret");
    for name in private.split(' ').chain(["deploy.json"]) {
        project.expect_out_of_reach(name, "is private");
        project.folder().allow(&project.folder().locate(name).unwrap());
        assert!(project.read(name).ends_with("secret"));
    }
}

#[test]
fn no_yes_opens_dot_git() {
    let project = Project::with(&[]);
    for path in [".git/config", ".git/hooks/pre-commit", ".GIT/config", "new/.git"] {
        project.folder().allow(path);
        project.expect_out_of_reach(path, ".git is not read or written");
    }
}

#[cfg(unix)]
#[test]
fn a_hard_link_is_private_unless_all_its_names_may_be_read() {
    let files = [("a", "fine"), (".env", "secret"), ("../key", "secret"), ("x.log", "secret")];
    let project = Project::with(&files);
    project.put(".gitignore", "*.log");
    for (file, link) in [("a", "b"), (".env", "c"), ("../key", "d"), ("x.log", "e")] {
        fs::hard_link(project.path(file), project.path(link)).unwrap();
    }
    assert_eq!(project.read("b"), "fine");
    ["c", "d", "e"].iter().for_each(|name| project.expect_out_of_reach(name, "hard link"));
    project.folder().allow("d");
    assert_eq!(project.read("d"), "secret");
}

#[test]
fn what_cannot_be_read_is_named() {
    let project = Project::with(&[("skill/scripts/x.sh", "")]);
    project.put("latin", b"caf\xe9");
    project.put("huge", "two ".repeat(1 << 20) + "!");
    has(project.read("latin"), "latin is not UTF-8");
    has(project.read("huge"), "4 MiB");
    has(project.read("skill"), "there is no file \"skill\"");
    has(project.read("scripts/x.sh"), "Did you mean skill/scripts/x.sh?");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf_8_is_skipped_and_named() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let project = Project::with(&[("a", "")]);
    fs::write(project.path("").join(OsStr::from_bytes(b"caf\xe9")), "").unwrap();
    assert_eq!(project.list(), ["a"]);
    assert_eq!(project.folder().files(".").unwrap().misnamed, ["caf\u{fffd}"]);
}
