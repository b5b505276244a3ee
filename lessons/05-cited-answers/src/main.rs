//! Lesson 5: answers with checked citations.

fn main() {}
