//! Lesson 6: measuring an agent and its retrieval.

fn main() {}
