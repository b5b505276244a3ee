//! An edit changes what was shown, and nothing else.

use std::fs;

use agent_loop::Verdict;
use serde_json::json;

use crate::{Project, has};

#[tokio::test]
async fn the_old_text_has_to_be_there_exactly_once() {
    let project = Project::with(&[("a", "aaa b b c\n")]);
    project.read("a").await;
    for (old, error) in [("b", "more than once"), ("aa", "more than once"), ("d", "is not in a")] {
        has(project.edit("a", old, "x").await, error);
    }
    has(project.edit("a", "", "x").await, "is empty");
    has(project.edit("a", "c", "c").await, "as it is");
    has(project.edit("missing", "c", "x").await, "there is no file");
    assert_eq!(project.get("a"), "aaa b b c\n");

    project.edit("a", "c", "$1").await;
    project.edit("a", "aaa ", "").await;
    assert_eq!(project.get("a"), "b b $1\n");
}

#[tokio::test]
async fn a_file_is_changed_only_as_it_was_last_read() {
    let project = Project::with(&[("a", "one\n")]);
    has(project.edit("a", "one", "two").await, "read a before");
    has(project.write("a", "two").await, "read a before");

    project.read("a").await;
    project.put("a", "one\nmine\n");
    has(project.edit("a", "one", "two").await, "has changed since you read it");
    has(project.write("a", "two").await, "has changed since you read it");

    project.read("a").await;
    project.edit("a", "one", "two").await;
    assert_eq!(project.get("a"), "two\nmine\n");
}

#[tokio::test]
async fn what_is_saved_while_the_person_decides_is_not_lost() {
    for (name, error) in [("old", "has changed since"), ("new", "read new before")] {
        let mut project = Project::with(&[("old", "one\n")]);
        let file = project.path(name);
        project.tools = project.tools.with_approver(move |_, _| {
            fs::write(&file, "mine\n").unwrap();
            Verdict::Approve
        });
        project.read("old").await;
        has(project.write(name, "two\n").await, error);
        assert_eq!(project.get(name), "mine\n");
    }
}

#[tokio::test]
async fn line_endings_and_a_byte_order_mark_are_kept() {
    for (before, after) in [
        ("a\nb\nc\nd", "a\nB\nX\nC\nd"),
        ("a\r\nb\r\nc\r\nd\r\n", "a\r\nB\r\nX\r\nC\r\nd\r\n"),
        ("\u{feff}a\r\nb\r\nc\r\nd", "\u{feff}a\r\nB\r\nX\r\nC\r\nd"),
        ("a\rb\rc\rd\r", "a\rB\rX\rC\rd\r"),
        ("a\nb\r\nc\nd\r\n", "a\nB\nX\nC\nd\r\n"),
    ] {
        let project = Project::with(&[("edited", before), ("written", before)]);
        assert_eq!(project.read("edited").await, "1|a\n2|b\n3|c\n4|d");
        let from_line_4 = json!({"path": "edited", "from_line": 4});
        assert_eq!(project.call("read_file", from_line_4).await, "4|d");
        project.edit("edited", "b\nc", "B\nX\nC").await;
        assert_eq!(project.get("edited"), after);

        project.read("written").await;
        project.write("written", &crate::program::folder::plain(after)).await;
        assert_eq!(project.get("written"), after);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_file_is_replaced_whole_and_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::with(&[("run.sh", "one"), ("locked", "one"), ("usual", "")]);
    let mode = |name| fs::metadata(project.path(name)).unwrap().permissions().mode() & 0o777;
    for (name, mode) in [("run.sh", 0o750), ("locked", 0o444)] {
        fs::set_permissions(project.path(name), fs::Permissions::from_mode(mode)).unwrap();
        project.read(name).await;
    }
    let opened_before = fs::File::open(project.path("run.sh")).unwrap();

    project.edit("run.sh", "one", "two").await;
    assert_eq!((&*project.get("run.sh"), mode("run.sh")), ("two", 0o750));
    assert_eq!(std::io::read_to_string(opened_before).unwrap(), "one");
    has(project.edit("locked", "one", "two").await, "read-only");
    project.write("new/file", "text").await;
    assert_eq!(mode("new/file"), mode("usual"));
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 4);
}
