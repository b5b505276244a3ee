//! Runs the lessons, tests their output and guides the learner.

fn main() {}
