//! Lesson 7: tools that act, behind a person's approval.

fn main() {}
