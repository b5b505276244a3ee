//! Lesson 4: the agent loop.

fn main() {}
