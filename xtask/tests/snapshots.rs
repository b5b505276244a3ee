//! Runs each lesson's real binary and compares its output with the snapshot in `snapshots/`.

use std::{env, panic};

use anyhow::{Result, ensure};
use xtask::lesson::Lesson;
use xtask::{files, sandbox, snapshot};

#[test]
fn each_lesson_prints_its_snapshot() -> Result<()> {
    let lessons = match env::var(snapshot::ONLY_LESSON) {
        Ok(wanted) => vec![wanted.parse()?],
        Err(_) => Lesson::all()?,
    };
    // Every lesson gets its turn, so that one review covers all the changes.
    let mut failures = Vec::new();
    for lesson in &lessons {
        if let Err(error) = compare(lesson) {
            failures.push(format!("{}: {error:#}", lesson.id));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn compare(lesson: &Lesson) -> Result<()> {
    // A change left by an earlier run may have been undone since.
    files::remove(&snapshot::pending(lesson))?;
    let output = sandbox::demonstration(lesson)?;
    let outcome = panic::catch_unwind(|| {
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(lesson.id.as_str(), output);
        });
    });
    ensure!(
        outcome.is_ok(),
        "the output is new or has changed. To accept it, run `cargo xtask test {}` and then \
         `cargo xtask review`",
        lesson.number
    );
    Ok(())
}

#[test]
fn each_snapshot_has_a_lesson() -> Result<()> {
    let lessons = Lesson::all()?;
    let mut orphans = Vec::new();
    for path in files::list(&snapshot::folder())? {
        let name = files::shown(&path);
        if name.ends_with(".snap") && !lessons.iter().any(|it| snapshot::accepted(it) == path) {
            orphans.push(name);
        } else if name.ends_with(".snap.new")
            && !lessons.iter().any(|it| snapshot::pending(it) == path)
        {
            files::remove(&path)?;
        }
    }
    assert!(orphans.is_empty(), "no lesson prints {orphans:?}: delete or rename them");
    Ok(())
}
