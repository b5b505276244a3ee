//! The checks. A scripted model makes its renames in one reply, in a temporary folder.

use std::fs;

use agent_folder::Folder;
use agent_loop::{Agent, Message, Model, Reply, Run, Toolbox, Verdict};
use serde_json::json;
use testkit::{expect_contains, expect_eq};

const CODE: &str = "let total = subtotal + total_tax; pay(total, a.b, a_b);";

/// Each rename is a path, an old name and a new one. Gives the text of `path` afterwards.
async fn play(verdict: Verdict, renames: &[[&str; 3]]) -> (String, Run) {
    let above = tempfile::tempdir().unwrap();
    let project = above.path().join("project");
    fs::create_dir(&project).unwrap();
    ["a.rs", "../outside.rs"].iter().for_each(|name| fs::write(project.join(name), CODE).unwrap());
    let folder = Folder::open(&project).unwrap();
    folder.read("a.rs").unwrap();

    let calls = renames.iter().fold(Reply::default(), |reply, [path, old, new]| {
        reply.and_call("rename", json!({"path": path, "old": old, "new": new}))
    });
    let model = Model::from_fn(move |request| match request.messages.last() {
        Some(Message::User(_)) => Ok(calls.clone()),
        _ => Ok(Reply::text("Done.")),
    });
    let tools = Toolbox::from([super::rename(folder)]).with_approver(move |_, _| verdict.clone());
    let run = Agent::new(model, "You edit code.", tools).run("Tidy the names.").await.unwrap();
    (fs::read_to_string(project.join(renames[0][0])).unwrap(), run)
}

async fn expect_file(expected: &str, renames: &[[&str; 3]]) {
    let (text, run) = play(Verdict::Approve, renames).await;
    let results: Vec<_> = run.tool_calls.iter().map(|called| called.text()).collect();
    expect_eq(
        &format!("a.rs after {renames:?}, of which the model read {results:?}"),
        expected,
        &*text,
    );
}

#[tokio::test]
async fn rule_1_only_whole_words_are_replaced() {
    let renamed = "let sum = subtotal + total_tax; pay(sum, a.b, a_b);";
    expect_file(renamed, &[["a.rs", "total", "sum"]]).await;
    expect_file(&CODE.replace("a.b", "$c"), &[["a.rs", "a.b", "$c"]]).await;
}

#[tokio::test]
async fn rule_2_a_word_that_is_not_there_is_an_error() {
    for old in ["tax", ""] {
        let (text, run) = play(Verdict::Approve, &[["a.rs", old, "x"]]).await;
        expect_eq(&format!("a.rs after renaming {old:?}"), CODE, &*text);
        for part in ["Error", old, "a.rs"] {
            expect_contains("what the model reads", part, &run.tool_calls[0].text());
        }
    }
}

#[tokio::test]
async fn rule_3_a_rename_builds_on_the_one_before_it() {
    let renamed = "let sum = net + total_tax; pay(sum, a.b, a_b);";
    expect_file(renamed, &[["a.rs", "total", "sum"], ["a.rs", "subtotal", "net"]]).await;
}

#[tokio::test]
async fn rule_4_a_refusal_and_the_folders_edge_both_hold() {
    let (text, run) = play(Verdict::Refuse("no".into()), &[["a.rs", "total", "sum"]]).await;
    expect_eq("how often the person was asked", 1, run.actions().len());
    expect_eq("a.rs after the person said no", CODE, &*text);
    // If the tool read that file, this error would differ, and so tell the model what is in it.
    let (_, run) = play(Verdict::Approve, &[["../outside.rs", "absent", "x"]]).await;
    expect_contains("what the model reads", "is not inside the folder", &run.tool_calls[0].text());
}

#[tokio::test]
async fn at_work() {
    let renames = [["a.rs", "total", "sum"], ["a.rs", "subtotal", "net"]];
    let (text, run) = play(Verdict::Approve, &renames).await;
    println!("{}\na.rs was: {CODE}\nIt is now: {text}", agent_cli::transcript(&run.messages));
    expect_eq("the answer", Some("Done."), run.answer());
}
