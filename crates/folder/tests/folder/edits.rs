//! An edit changes what was shown, and nothing else.

use std::fs;

use proptest::{collection::vec, prelude::*, sample::select};

use crate::{Project, has, said};

#[test]
fn the_old_text_has_to_be_there_exactly_once_unless_all_is_set() {
    let project = Project::with(&[("a", "aaa b\nb c\n")]);
    project.read("a");
    for (old, error) in [("b", "at lines 1, 2"), ("aa", "more than once"), ("d", "is not in a")] {
        has(project.edit("a", old, "x"), error);
    }
    has(project.edit("a", "", "x"), "is empty");
    has(project.edit("a", "c", "c"), "as it is");
    has(project.edit("missing", "c", "x"), "there is no file");
    assert_eq!(project.get("a"), "aaa b\nb c\n");

    project.edit("a", "c", "$1");
    project.edit("a", "aaa ", "");
    let all = project.folder().after([]).replace("a", "b", "bb", true);
    assert_eq!(project.make(all), "Saved a, with 2 replacements.");
    assert_eq!(project.get("a"), "bb\nbb $1\n");
}

#[test]
fn a_near_miss_is_shown_with_the_character_that_differs() {
    let text = "fn a() {}\n\nfn greet() {\n\tsay(“Hello,\u{a0}you”);\n}\n";
    let project = Project::with(&[("a", text)]);
    project.read("a");
    for (old, wrote, found, line) in [
        ("Hello, you", "' ' (U+0020)", "U+00A0", 4),
        ("fn greet() {\n\tsay(\"Hello", "U+0022", "'“' (U+201C)", 3),
        ("\"Hello,\u{a0}you”", "U+0022", "U+201C", 4),
        ("greet() {\n    say(", "U+0020", "U+0009", 3),
    ] {
        let error = project.edit("a", old, "x");
        let (before, after) = error.split_once("the file has").expect(&error);
        has(before, wrote);
        has(after, found);
        has(after, &format!("line {line}:\n{}", text.lines().nth(line - 1).unwrap()));
    }
    has(project.edit("a", "nothing like it", "x"), "Copy it exactly");
}

#[test]
fn a_file_is_changed_only_as_it_was_last_seen() {
    let project = Project::with(&[("a", "one\n")]);
    has(project.edit("a", "one", "two"), "read a before");
    has(project.write("a", "two"), "read a before");

    project.read("a");
    project.put("a", "one\nmine\n");
    has(project.edit("a", "one", "two"), "has changed since you read it");
    has(project.write("a", "two"), "has changed since you read it");

    project.folder().skim(&project.folder().check("a").unwrap(), |_| true).unwrap();
    project.edit("a", "one", "two");
    has(project.write("a", "two"), "read a before");
    assert_eq!(project.get("a"), "two\nmine\n");
}

#[test]
fn what_is_saved_while_the_person_decides_is_not_lost() {
    let project = Project::with(&[("old", "one\n"), ("other", "")]);
    project.read("old");
    let plan = project.folder().after([]);
    let changes = [
        plan.replace("old", "one", "two", false),
        plan.write("old", "two\n"),
        plan.write("new", "two\n"),
        plan.delete("old"),
        plan.rename("other", "new"),
    ];
    assert!(changes.iter().all(Result::is_ok));
    ["old", "new"].iter().for_each(|name| project.put(name, "one, mine\n"));
    changes.into_iter().for_each(|change| has(project.make(change), "Error"));
    assert_eq!([project.get("old"), project.get("new")], ["one, mine\n"; 2]);
}

#[test]
fn each_change_is_worked_out_on_top_of_the_earlier_ones() {
    let project = Project::with(&[("a", "one\n"), ("b", "old\n")]);
    project.read("a");
    let (folder, mut changes) = (project.folder(), Vec::new());
    changes.push(folder.after([]).replace("a", "one", "two", false).unwrap());
    has(said(folder.after(changes.clone()).rename("a", "b")), "b exists already");
    changes.push(folder.after(changes.clone()).delete("b").unwrap());
    changes.push(folder.after(changes.clone()).rename("a", "b").unwrap());
    changes.push(folder.after(changes.clone()).replace("b", "two", "three", false).unwrap());
    has(said(folder.after(changes.clone()).text("a")), "there is no file");
    changes.push(folder.after(changes.clone()).write("a", "new\n").unwrap());
    changes.push(folder.after(changes.clone()).rename("a", "c/d").unwrap());

    assert_eq!([project.get("a"), project.get("b")], ["one\n", "old\n"]);
    assert_eq!(changes[3].to_string(), "Change b\n@@ -1 +1 @@\n-two\n+three\n");
    for change in changes {
        let saved = serde_json::to_string(&change).unwrap();
        folder.apply(&serde_json::from_str(&saved).unwrap()).unwrap();
    }
    assert_eq!(project.list(), ["b", "c/d"]);
    assert_eq!([project.get("b"), project.get("c/d")], ["three\n", "new\n"]);
}

#[test]
fn line_endings_and_a_byte_order_mark_are_kept() {
    for (before, after) in [
        ("a\nb\nc\nd", "a\nB\nX\nC\nd"),
        ("a\r\nb\r\nc\r\nd", "a\r\nB\r\nX\r\nC\r\nd"),
        ("\u{feff}a\r\nb\r\nc\r\nd", "\u{feff}a\r\nB\r\nX\r\nC\r\nd"),
        ("a\rb\rc\rd", "a\rB\rX\rC\rd"),
        ("a\nb\r\nc\r\nd", "a\nB\r\nX\r\nC\r\nd"),
    ] {
        let project = Project::with(&[("edited", before), ("written", before)]);
        assert_eq!([project.read("edited"), project.read("written")], ["a\nb\nc\nd"; 2]);
        project.edit("edited", "b\nc", "B\nX\nC");
        project.write("written", "a\nB\nX\nC\nd");
        assert_eq!([project.get("edited"), project.get("written")], [after; 2]);
    }
}

proptest! {
    #![proptest_config(testkit::seeded(30))]

    #[test]
    fn an_edit_across_lines_changes_only_the_edited_bytes(
        lines in vec((select(&["x", "\"a\rb\"", "", "é"][..]), select(&["\n", "\r\n"][..])), 0..5),
        endings in vec(select(&["\n", "\r\n"][..]), 3),
    ) {
        let same: String = lines.iter().map(|(line, ending)| format!("{line}{ending}")).collect();
        let [a, b, c] = endings[..] else { unreachable!() };
        let text = |one, two| format!("{same}<{one}{a}{same}{two}{b}>{c}{same}");
        let project = Project::with(&[("a", &text("one", "two"))]);
        let read = project.read("a");
        let old = &read[read.find('<').unwrap()..=read.find('>').unwrap()];
        project.edit("a", old, &old.replace("one", "1").replace("two", "2"));
        prop_assert_eq!(project.get("a"), text("1", "2"));
    }
}

#[test]
fn a_new_file_ends_its_lines_as_its_neighbours_do() {
    let files =
        [("src/a.cs", "a\r\n"), ("src/b.cs", "b\r\n"), ("unix/c.cs", "c\n"), ("a.md", "\n")];
    let project = Project::with(&files);
    for (name, text, saved) in [
        ("src/new/d.cs", "a\nb\n", "a\r\nb\r\n"),
        ("src/e.txt", "a\n", "a\r\n"),
        ("src/run", "#!/bin/sh\n", "#!/bin/sh\n"),
        ("src/b.md", "a\n", "a\n"),
        ("unix/d.cs", "a\n", "a\n"),
        ("unix/run.bat", "a\r\n", "a\r\n"),
    ] {
        project.write(name, text);
        assert_eq!(project.get(name), saved, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_whole_and_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::with(&[("run.sh", "one"), ("locked", "one"), ("usual", "")]);
    let mode = |name| fs::metadata(project.path(name)).unwrap().permissions().mode() & 0o777;
    for (name, mode) in [("run.sh", 0o750), ("locked", 0o444)] {
        fs::set_permissions(project.path(name), fs::Permissions::from_mode(mode)).unwrap();
        project.read(name);
    }
    let opened_before = fs::File::open(project.path("run.sh")).unwrap();

    project.edit("run.sh", "one", "two");
    assert_eq!((&*project.get("run.sh"), mode("run.sh")), ("two", 0o750));
    assert_eq!(std::io::read_to_string(opened_before).unwrap(), "one");
    has(project.edit("locked", "one", "two"), "read-only");
    project.write("new/file", "text");
    assert_eq!(mode("new/file"), mode("usual"));
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 4);
}

#[cfg(unix)]
#[test]
fn a_hard_link_and_an_owner_stay() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    let project = Project::with(&[("a", "a long text"), ("theirs", "one")]);
    fs::hard_link(project.path("a"), project.path("b")).unwrap();
    // Only root can give a file away. For anyone else, this tests a file of their own.
    let _ = chown(project.path("theirs"), Some(12_345), Some(12_345));
    fs::set_permissions(project.path("theirs"), fs::Permissions::from_mode(0o4755)).unwrap();
    let owner =
        || fs::metadata(project.path("theirs")).map(|it| (it.uid(), it.gid(), it.mode())).unwrap();
    let before = owner();

    for name in ["a", "theirs"] {
        project.read(name);
        project.write(name, "two");
    }
    assert_eq!([project.get("b"), project.get("theirs")], ["two"; 2]);
    assert_eq!(owner(), before);
}
