//! Exercise 3: write a vector search, which knows when it has found nothing.
//!
//! 1. `similarity` is the cosine of two vectors: the sum of their products, divided by both of their
//!    lengths. A length is the square root of the sum of squares. If a length is 0, the result is 0.
//! 2. `search` scores each passage by its similarity to the question. It returns the best three,
//!    best first, one a line: `[TITLE] BODY`.
//! 3. It leaves out a passage whose score is below `index.floor`.
//! 4. If that leaves none, it returns `Nothing relevant was found.`
//! 5. If the embedding model fails, the tool returns that error: an outage is not "nothing relevant".
//! 6. `choose_floor` returns a floor that makes the fewest mistakes on its examples. A mistake is a
//!    right score below the floor, or a wrong one that is not. Neither list is empty.
//!
//! Check your work with `cargo xtask check 3`. If you are stuck, `cargo xtask hint 3`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_tools::tool;

struct Index {
    passages: Vec<Passage>,
    /// The model that made the passages' embeddings. Like any service, it can fail.
    embed: fn(&str) -> Result<Vec<f32>, String>,
    /// The lowest score that counts as relevant.
    floor: f32,
}

struct Passage {
    title: &'static str,
    body: &'static str,
    embedding: Vec<f32>,
}

fn similarity(a: &[f32], b: &[f32]) -> f32 {
    todo!("the cosine of the angle between a and b")
}

/// Find the passages of the documentation that answer a question.
#[tool]
fn search(
    #[state] index: &Index,
    /// The question, in plain words.
    question: String,
) -> Result<String, String> {
    todo!("start from (index.embed)(&question)")
}

/// `right` has the scores of passages that answered their questions, and `wrong` of some that did not.
fn choose_floor(right: &[f32], wrong: &[f32]) -> f32 {
    todo!("count the mistakes that each possible floor would make")
}

mod checks;
