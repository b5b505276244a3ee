//! Folders as people have them.

use std::{fs, path::Path};

use agent_library::{Library, Mode};
use testkit::{expect_contains, tempfile::tempdir};

use crate::files::library;

fn write(folder: &Path, name: &str, content: &str) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), content).unwrap();
}

#[tokio::test]
async fn in_a_project_only_its_own_text_is_indexed_and_the_rest_is_named() {
    let (twice, bundle) = (r#"{"title": "T", "body": "B"}"#.repeat(2), "a=1;".repeat(900));
    let skipped = [
        (".gitignore", "/out\n*.log.md", "hidden"),
        ("out/a.md", "x", "git ignores it"),
        ("debug.log.md", "x", "git ignores it"),
        ("node_modules/left-pad/README.md", "x", "a program made it"),
        ("build/CACHEDIR.TAG", "x", "a program made it"),
        ("package.json", r#"{"name": "app"}"#, "holds no pages"),
        ("tsconfig.json", "{ // A comment\n}", "holds no pages"),
        ("bundle.js", &bundle, "minified"),
        ("~$report.docx", "x", "lock file"),
        ("photo.png", "x", "not Markdown"),
        ("blank.md", " \n", "empty"),
        ("twice.jsonl", &twice, "second copy"),
    ];
    for repository_or_not in [".git/HEAD", ".hg/branch"] {
        let (library, folder) = (library().await, tempdir().unwrap());
        write(folder.path(), repository_or_not, "x");
        write(folder.path(), "src/main.rs", "fn main() {}");
        skipped.iter().for_each(|(name, content, _)| write(folder.path(), name, content));

        let report = library.index(&[&folder]).await.unwrap();
        assert_eq!((report.embedded, &report.failed), (2, &vec![]));
        for (name, _, reason) in skipped {
            let outermost = format!("{}: ", name.split('/').next().unwrap());
            let notice = report.skipped.iter().find(|notice| notice.contains(&outermost));
            expect_contains(name, reason, notice.unwrap());
        }

        let named = ["package.json", "debug.log.md"].map(|name| folder.path().join(name));
        let report = library.index(&named).await.unwrap();
        assert_eq!((report.embedded, report.failed.len()), (1, 1));
    }
}

async fn sources(library: &Library) -> Vec<String> {
    let mut sources = crate::sources(library, "all", Mode::Vector).await;
    sources.sort();
    sources
}

#[tokio::test]
async fn a_file_that_git_comes_to_ignore_goes_unless_it_is_named() {
    let (library, folder) = (library().await, tempdir().unwrap());
    ["a/keep.md", "a/secret.md", "private/b.md"]
        .iter()
        .for_each(|name| write(folder.path(), name, name));
    library.index(&[&folder]).await.unwrap();
    assert_eq!(sources(&library).await, ["a/keep.md", "a/secret.md", "private/b.md"]);

    write(folder.path(), ".gitignore", "secret.md\nprivate/");
    library.index(&[folder.path(), &folder.path().join("a/secret.md")]).await.unwrap();
    assert_eq!(sources(&library).await, ["a/keep.md", "secret.md"]);
    library.index(&[&folder]).await.unwrap();
    assert_eq!(sources(&library).await, ["a/keep.md"]);
}

#[tokio::test]
async fn a_renamed_folder_leaves_no_old_text_and_a_missing_one_is_named() {
    let (library, root) = (library().await, tempdir().unwrap());
    let path = |name| root.path().join(name);
    ["old/a.md", "old/b/c.md", "drive/far.md"]
        .iter()
        .for_each(|name| write(root.path(), name, name));
    library.index(&[path("old"), path("drive")]).await.unwrap();

    fs::rename(path("old"), path("new")).unwrap();
    write(root.path(), "new/a.md", "Edited");
    fs::remove_dir_all(path("drive")).unwrap();
    let report = library.index(&[path("new")]).await.unwrap();
    assert_eq!(sources(&library).await, ["a.md", "b/c.md", "far.md"]);
    assert!(matches!(&report.vanished[..], [folder] if folder.ends_with("drive")));
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_out_of_the_folder_is_followed_only_if_it_is_named() {
    use std::os::unix::fs::symlink;

    let (library, root) = (library().await, tempdir().unwrap());
    let (docs, drive) = (root.path().join("docs"), root.path().join("drive"));
    write(&drive, "far.md", "Far");
    write(&docs, ".data/near.md", "Near");
    symlink(&drive, docs.join("linked")).unwrap();
    symlink(drive.join("far.md"), docs.join("file.md")).unwrap();
    symlink(".data/near.md", docs.join("near.md")).unwrap();
    symlink("nowhere", docs.join("broken.md")).unwrap();
    symlink(&docs, docs.join("loop")).unwrap();

    let report = library.index(&[&docs]).await.unwrap();
    assert_eq!((report.failed.len(), report.skipped.concat().matches("links out").count()), (0, 2));
    assert_eq!(sources(&library).await, ["near.md"]);
    library.index(&[docs.join("linked")]).await.unwrap();
    library.index(&[&docs]).await.unwrap();
    assert_eq!(sources(&library).await, ["far.md", "near.md"]);
    library.forget(&[docs.join("linked"), docs.join("near.md")]).await.unwrap();
    assert_eq!(sources(&library).await, [""; 0]);
}
