//! The checks. Their embeddings are made up, with three numbers: how much a text is about backups,
//! about speed and about baking. A real model's have hundreds, and none has a name.

use agent_loop::{Agent, Model, Reply};
use serde_json::json;
use testkit::{expect_contains, expect_eq};

use super::{Index, Passage, choose_floor, search, similarity};

const BACKUPS: &str = "[Backups] Keep three copies.";
const SNAPSHOTS: &str = "[Snapshots] They restore quickly.";
const CACHES: &str = "[Caches] Warm them after a restore.";
const INDEXES: &str = "[Indexes] They make queries fast.";

fn passages() -> Vec<Passage> {
    let passage =
        |title, body, embedding: [f32; 3]| Passage { title, body, embedding: embedding.into() };
    vec![
        passage("Indexes", "They make queries fast.", [0.0, 2.0, 0.0]),
        passage("Snapshots", "They restore quickly.", [8.0, 6.0, 0.0]),
        passage("Caches", "Warm them after a restore.", [3.0, 4.0, 0.0]),
        passage("Backups", "Keep three copies.", [1.0, 0.0, 0.0]),
    ]
}

fn embed(text: &str) -> Result<Vec<f32>, String> {
    match text {
        "lost data" => Ok(vec![2.0, 0.0, 0.0]),
        "slow reads" => Ok(vec![0.0, 4.0, 0.0]),
        "quick bread" => Ok(vec![0.0, 1.0, 7.0]),
        _ => Err(format!("the model cannot embed {text:?}")),
    }
}

async fn find(question: &str, floor: f32) -> Result<String, String> {
    let tool = search(Index { passages: passages(), embed, floor });
    tool.call(&json!({"question": question}).to_string()).await.map_err(|error| error.to_string())
}

async fn expect_lines(question: &str, floor: f32, expected: &[&str]) {
    let text = find(question, floor).await.unwrap_or_else(|error| format!("Error: {error}"));
    let what = format!("the lines for {question:?}, with a floor of {floor}");
    expect_eq(&what, expected, Vec::from_iter(text.lines()));
}

#[test]
fn rule_1_similarity_is_the_cosine() {
    let cases: [(&[f32], &[f32], f32); 6] = [
        (&[1.0, 0.0, 0.0], &[0.0, 1.0, 0.0], 0.0),
        (&[1.0, 2.0, 2.0], &[3.0, 6.0, 6.0], 1.0),
        (&[3.0, 4.0, 0.0], &[2.0, 0.0, 0.0], 0.6),
        (&[1.0, 1.0, 1.0, 1.0], &[0.0, 0.0, 0.0, -3.0], -0.5),
        (&[0.0, 0.0, 0.0], &[1.0, 2.0, 2.0], 0.0),
        (&[1.0, 2.0, 2.0], &[0.0, 0.0, 0.0], 0.0),
    ];
    for (a, b, expected) in cases {
        let actual = similarity(a, b);
        assert!(
            (actual - expected).abs() < 0.001,
            "the similarity of {a:?} and {b:?}\n  expected: {expected}\n  actual:   {actual}"
        );
    }
}

#[tokio::test]
async fn rule_2_the_best_three_come_best_first() {
    expect_lines("lost data", -1.0, &[BACKUPS, SNAPSHOTS, CACHES]).await;
    expect_lines("slow reads", -1.0, &[INDEXES, CACHES, SNAPSHOTS]).await;
}

#[tokio::test]
async fn rule_3_a_score_below_the_floor_is_left_out() {
    expect_lines("lost data", 0.7, &[BACKUPS, SNAPSHOTS]).await;
    // Backups scores exactly 1, which is not below 1.
    expect_lines("lost data", 1.0, &[BACKUPS]).await;
}

#[tokio::test]
async fn rule_4_it_says_when_nothing_is_relevant() {
    expect_lines("quick bread", 0.25, &["Nothing relevant was found."]).await;
}

#[tokio::test]
async fn rule_5_a_model_that_fails_is_an_error() {
    let error = find("an outage", 0.25).await.err().unwrap_or("no error".into());
    expect_contains("the error when the model fails", "the model cannot embed", &error);
}

#[test]
fn rule_6_the_floor_makes_the_fewest_mistakes() {
    let cases: [(&[f32], &[f32], usize); 6] = [
        (&[0.6, 0.4, 0.7], &[0.1, 0.2], 0),
        // Each model has its own scale.
        (&[0.91, 0.86], &[0.85, 0.7], 0),
        // Real scores overlap, so even the best floor is sometimes wrong.
        (&[0.5, 0.1, 0.6, 0.45], &[0.2, 0.3, 0.4], 1),
        (&[0.5, 0.3, 0.4], &[0.1, 0.9, 0.2], 1),
        (&[0.15, 0.7, 0.35, 0.4, 0.45], &[0.2, 0.8, 0.25, 0.3], 2),
        // With a poor enough model, the best floor keeps nothing.
        (&[0.3], &[0.5, 0.6], 1),
    ];
    for (right, wrong, fewest) in cases {
        let floor = choose_floor(right, wrong);
        let kept = |scores: &[f32]| scores.iter().filter(|score| **score >= floor).count();
        let what =
            format!("the mistakes of your floor, {floor}, on right {right:?} and wrong {wrong:?}");
        expect_eq(&what, fewest, right.len() - kept(right) + kept(wrong));
    }
}

#[tokio::test]
async fn at_work() {
    let model = Model::from_fn(|request| {
        Ok(match request.messages.len() {
            2 => Reply::call("search", json!({"question": "quick bread"})),
            4 => Reply::call("search", json!({"question": "lost data"})),
            _ => {
                Reply::text("The pages say nothing about bread. For your data, keep three copies.")
            }
        })
    });
    let agent = Agent::new(
        model,
        "Answer from the documents.",
        [search(Index { passages: passages(), embed, floor: 0.7 })],
    );
    let run = agent.run("How do I bake bread, and not lose data?").await.unwrap();
    print!("{}", agent_cli::transcript(&run.messages));
    expect_contains("what the model read", BACKUPS, &run.tool_calls[1].text());
}
