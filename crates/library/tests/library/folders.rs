//! Folders as people have them.

use std::{fs, path::Path};

use agent_tools::Documents;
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

#[cfg(unix)]
#[tokio::test]
async fn an_unplugged_drive_keeps_its_pages_and_odd_links_fail_nothing() {
    use std::os::unix::fs::symlink;

    let (library, root) = (library().await, tempdir().unwrap());
    let (docs, drive) = (root.path().join("docs"), root.path().join("drive"));
    write(&drive, "far.md", "Far");
    fs::create_dir(&docs).unwrap();
    symlink(&drive, docs.join("linked")).unwrap();
    symlink("ada@host.1234", docs.join(".#notes.md")).unwrap();
    symlink(&docs, docs.join("loop")).unwrap();
    let titles_after_index = async || {
        assert_eq!(library.index(&[&docs]).await.unwrap().failed, [""; 0]);
        library.titles().await.unwrap()
    };
    assert_eq!(titles_after_index().await, ["far"]);

    fs::remove_file(drive.join("far.md")).unwrap(); // A mount point stays, and is empty.
    assert_eq!(titles_after_index().await, ["far"]);
    fs::remove_dir(&drive).unwrap();
    assert_eq!(titles_after_index().await, ["far"]);
    fs::remove_file(docs.join("linked")).unwrap();
    assert_eq!(titles_after_index().await, [""; 0]);
}
