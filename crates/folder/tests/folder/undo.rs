//! What a task changed is read from the folder, and can be undone.

use std::{fs, path::PathBuf};

use agent_folder::{Checkpoint, Error, Folder, Undone};

use crate::{Project, has};

impl Project {
    fn copies(&self) -> PathBuf {
        self.above.path().join("copies")
    }

    fn begin(&self) -> Checkpoint {
        Checkpoint::take(self.folder(), &self.copies()).unwrap()
    }

    /// As another process would.
    fn undo(&self) -> Result<Undone, Error> {
        agent_folder::undo(&Folder::open(self.path("")).unwrap(), &self.copies())
    }
}

#[cfg(unix)]
#[tokio::test]
async fn all_that_a_command_changed_is_listed_and_undone_and_git_is_not_touched() {
    let names = ["edited", "gone/deep/a", "mode", "same", "to-folder", "to-ignore"];
    let project = Project::with(&names.map(|name| (name, "one\r\n")));
    project.put(".gitignore", "/target\n*.log\n");
    project.put("old.log", "mine");
    project.put("binary", b"\xff\0");
    project.link("link", "same");
    project.git(&["init", "--quiet"]);
    project.git(&["add", "edited"]);
    let state = async || {
        let all = "find . -path ./target -prune -o -type f -exec cksum {} + -o -print | sort | cksum; \
            find . -type f -perm -100 -name mode; readlink link";
        project.folder().run(all, std::time::Duration::MAX).await.unwrap().output
    };
    let (before, start) = (state().await, project.begin());

    let command = "echo two >> edited; rm -r gone to-folder; chmod +x mode; touch same; \
        mkdir -p to-folder new/deep target; touch to-folder/a new/deep/a target/out; \
        echo >> binary; ln -sf /nowhere link; printf '/target\nto-ignore\n' > .gitignore";
    project.folder().run(command, std::time::Duration::MAX).await.unwrap();
    let (after, changes) = (state().await, start.finish().unwrap());
    let paths = ".gitignore binary edited gone/deep/a link mode new/deep/a to-folder to-folder/a";
    assert_eq!(changes.paths.join(" "), paths);
    has(&changes.diff, "Change edited\n@@ -1 +1,2 @@\n one\n+two\nDelete gone/deep/a\n");

    let undone = project.undo().unwrap();
    assert_eq!((undone.changes.paths, undone.left), (changes.paths, vec![]));
    assert_eq!(state().await, before);
    project.undo().unwrap();
    assert_eq!(state().await, after);
}

#[test]
fn a_file_that_was_moved_is_shown_as_a_move() {
    let project = Project::with(&[("a", "1\n2\n3\n"), ("b", "other\n")]);
    let start = project.begin();
    ["a", "b"].iter().for_each(|name| fs::remove_file(project.path(name)).unwrap());
    project.put("c", "1\n2\nthree\n");
    let changes = start.finish().unwrap();
    assert_eq!(changes.paths, ["a", "b", "c"]);
    let moved = "Move a to c\n@@ -1,3 +1,3 @@\n 1\n 2\n-3\n+three\n";
    assert_eq!(changes.diff, format!("Delete b\n@@ -1 +0,0 @@\n-other\n{moved}"));
}

#[test]
fn an_undo_leaves_what_has_been_changed_since() {
    let project = Project::with(&[("a", "one"), ("b", "one"), ("c", "one")]);
    assert!(matches!(project.undo(), Err(Error::NothingToUndo)));
    let start = project.begin();
    ["a", "b", "new/d"].iter().for_each(|name| project.put(name, "two"));
    start.finish().unwrap();
    ["b", "c", "new/e"].iter().for_each(|name| project.put(name, "mine"));
    assert!(project.begin().finish().unwrap().paths.is_empty());

    let Undone { changes, left } = project.undo().unwrap();
    assert_eq!(changes.paths, ["a", "new/d"]);
    assert_eq!(["a", "b", "c", "new/e"].map(|it| project.get(it)), ["one", "mine", "mine", "mine"]);
    let [left] = &left[..] else { panic!("{left:?}") };
    let copy = left.strip_prefix("b: it has changed since the task. Its old text is in ").unwrap();
    assert_eq!(fs::read_to_string(copy).unwrap(), "one");
}

#[test]
fn a_task_that_never_finished_can_be_undone() {
    let project = Project::with(&[("a", "one")]);
    let start = project.begin();
    project.put("a", "two");
    assert!(matches!(project.undo(), Err(Error::StillRunning)));
    drop(start);
    // A process that another test is starting may hold the lock for a moment.
    while let Err(Error::StillRunning) = project.undo() {}
    assert_eq!(project.get("a"), "one");
}

#[test]
fn a_secret_is_listed_but_never_shown_or_copied() {
    let project = Project::with(&[("prod.env", "hush-1")]);
    let start = project.begin();
    project.put("prod.env", "hush-22");
    let copies = Folder::open(project.copies()).unwrap();
    for file in copies.files(".").unwrap().files {
        testkit::expect_lacks("a copy", "hush", &copies.read(&file.to_string()).unwrap());
    }
    let changes = start.finish().unwrap();
    assert_eq!(changes.paths, ["prod.env"]);
    testkit::expect_lacks("the diff", "hush", &changes.diff);
    has(&project.undo().unwrap().left[0], "prod.env: it is private");
}

#[test]
fn a_secret_can_be_edited_but_not_lost() {
    let project = Project::with(&[("prod.env", "PORT=1\nKEY=hush\n")]);
    project.folder().allow("prod.env");
    project.read("prod.env");
    let plan = project.folder().after([]);
    for change in
        [plan.delete("prod.env"), plan.rename("prod.env", "a"), plan.write("prod.env", "")]
    {
        has(project.make(change), "no copy to restore it from");
    }
    project.make(plan.replace("prod.env", "PORT=1", "PORT=2", false));
    assert_eq!(project.get("prod.env"), "PORT=2\nKEY=hush\n");
}
